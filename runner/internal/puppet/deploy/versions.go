package deploy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"

	"hoist/runner/internal/puppet/puppetfile"
)

// versionsFile holds the Forge versions that a branch last had, by slug. A module with no version stays at its own.
// A tag or a commit has a file to itself, so that trying one moves nothing for the hosts that follow a branch.
func (p *plan) versionsFile(c *cache) string {
	followed := sha256.Sum256([]byte(cmp.Or(p.revision.Branch, p.revision.Default, p.revision.Commit)))
	return c.path(versionsDir, fmt.Sprintf("%s.%x.json", filepath.Base(p.control.Dir), followed[:8]))
}

func loadVersions(file string) (map[string]string, error) {
	var versions map[string]string
	err := readJSON(file, &versions)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, version := range versions {
		if !puppetfile.IsExactVersion(version) {
			err = fmt.Errorf("%q is no version", version)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w): delete it, and modules with no version get their latest", file, err)
	}
	return versions, nil
}

// saveVersions forgets none, since another play may deploy the environment with other puppet_modules.
// A version that only some hosts were given, to try it, must not become that of the others.
func saveVersions(c *cache, plans []*plan) error {
	saved, named, unnamed := map[string]map[string]string{}, map[string]map[string]string{}, map[string]map[string]string{}
	for _, p := range plans {
		file := p.versionsFile(c)
		if p.forge != nil && named[file] == nil {
			saved[file], named[file], unnamed[file] = p.versions, map[string]string{}, map[string]string{}
		}
		for _, part := range p.parts {
			switch {
			case part.version == "":
			case part.Version == "":
				unnamed[file][part.Slug()] = part.version
			case !part.fromVariable && cmp.Or(p.revision.Branch, p.revision.Default) != "":
				named[file][part.Slug()] = part.version
			}
		}
	}
	for file, old := range saved {
		versions := map[string]string{}
		for _, layer := range []map[string]string{old, named[file], unnamed[file]} {
			maps.Copy(versions, layer)
		}
		if maps.Equal(versions, old) {
			continue
		}
		if err := writeJSON(file, versions); err != nil {
			return err
		}
	}
	return nil
}
