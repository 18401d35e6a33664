package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
	"hoist/runner/internal/puppet/forge"
	"hoist/runner/internal/puppet/puppetfile"
)

// forges remembers what a deployment has asked, so that its sources agree and nothing is fetched twice.
type forges struct {
	clients  once.Map[string, *forge.Client]
	releases once.Map[string, forge.Release]
}

// chooseForge ranks puppet_forge_url above the Puppetfile's line. Whoever can push to a branch must not be able to draw the token.
func (d *deployment) chooseForge(p *plan, file *puppetfile.File) (err error) {
	address, token, pos := cmp.Or(d.options.ForgeURL, forge.Public), d.options.ForgeToken, diag.Pos{File: "puppet_forge_url"}
	if d.options.ForgeURL == "" && file.Forge != "" {
		named, err := forge.New(file.Forge, "", nil)
		if err != nil || named.URL() != forge.Public {
			address, token, pos = file.Forge, "", file.ForgePos
		}
	}
	d.noteSecrets(address)
	p.forge, err = d.forges.clients.Get(address, func() (*forge.Client, error) { return forge.New(address, token, d.options.Env) })
	if err != nil {
		return diag.At(pos, err)
	}
	p.versions, err = loadVersions(p.versionsFile(d.cache))
	return err
}

func (d *deployment) resolveForge(ctx context.Context, p *plan, part *part) (err error) {
	slug, committed := part.Slug(), p.committedVersion(ctx, part)
	key := p.forge.URL() + " " + slug
	// As in r10k, a module with no version stays at the one that is there.
	version := cmp.Or(part.Version, committed, p.versions[slug], puppetfile.Latest)
	if version == puppetfile.Latest {
		version, err = d.options.Memory.latest.Get(key, func() (string, error) { return p.forge.Latest(ctx, slug) })
	}
	if err != nil || version == committed {
		return err
	}
	release, err := d.forges.releases.Get(key+" "+version, func() (forge.Release, error) {
		return p.forge.Fetch(ctx, slug, version, d.cache.path(releasesDir), d.cache.scratch)
	})
	if err != nil && version != part.Version {
		return fmt.Errorf("at version %s: %w", version, err)
	}
	if err != nil {
		return err
	}
	if release.Deprecated {
		d.warnAbout(part, "the Forge lists it as deprecated")
	}
	part.release, part.version = release, version
	return nil
}

// committedVersion returns the version of the same Forge module in the control repo, or "". r10k leaves such a copy if it will do.
func (p *plan) committedVersion(ctx context.Context, part *part) string {
	if !part.committed {
		return ""
	}
	var metadata struct{ Name, Version string }
	content, err := p.control.ReadFile(ctx, p.revision.Commit, path.Join(part.Path(), "metadata.json"))
	if err != nil || json.Unmarshal([]byte(content), &metadata) != nil || strings.ReplaceAll(metadata.Name, "/", "-") != part.Slug() {
		return ""
	}
	return metadata.Version
}
