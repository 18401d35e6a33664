package deploy

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/hashicorp/go-multierror"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/puppet/mirror"
	"hoist/runner/internal/puppet/puppetfile"
)

const puppetfileName = "Puppetfile"

// readControlRepo fills in all but what the modules resolve to.
func (d *deployment) readControlRepo(ctx context.Context, p *plan) {
	err := d.resolveControlRepo(ctx, p)
	if err == nil {
		err = d.listModules(ctx, p)
	}
	if err == nil {
		return
	}
	p.parts = nil
	for _, cause := range multierror.Append(nil, err).Errors {
		p.faults = append(p.faults, placed(diag.PosOf(cause), cause))
	}
}

func (d *deployment) resolveControlRepo(ctx context.Context, p *plan) (err error) {
	d.noteSecrets(p.source.Repo)
	p.control, err = d.mirrors.Open(p.source.Repo)
	if err != nil {
		return err
	}
	p.revision, err = p.control.Resolve(ctx, cmp.Or(p.source.Version, mirror.Head), mirror.BranchFirst)
	if errors.Is(err, mirror.ErrNoSuchRef) {
		return diag.Errorf(diag.Pos{}, "%w", err).WithHint(branchHint(p.source.Version, p.control.Branches()))
	}
	if err != nil {
		return err
	}
	if p.revision.Ambiguous {
		d.warnf("%s: a branch and a tag have this name, and the branch is taken", p)
	}
	p.environment, err = environmentName(p.source.Environment, p.revision.Branch, p.control.Branches())
	return err
}

func (d *deployment) listModules(ctx context.Context, p *plan) error {
	content, err := p.control.ReadFile(ctx, p.revision.Commit, puppetfileName)
	hasPuppetfile := !errors.Is(err, fs.ErrNotExist)
	if err != nil && hasPuppetfile {
		return err
	}
	file, err := puppetfile.Parse(puppetfileName, []byte(content))
	if err != nil {
		return err
	}
	for _, warning := range file.Warnings {
		d.warnf("%v", placed(warning.Pos, warning))
	}
	p.moduleDir = file.ModuleDir
	for _, module := range file.Modules {
		p.parts = append(p.parts, &part{Module: module})
	}
	p.addVariableModules()
	var places []string
	for _, part := range p.parts {
		d.noteSecrets(part.Repo)
		places = append(places, part.Path())
	}
	committed, err := p.control.Has(ctx, p.revision.Commit, places)
	if err != nil {
		return err
	}
	for _, part := range p.parts {
		part.committed = committed[part.Path()]
		if part.committed && !hasPuppetfile {
			d.warnf("%s has %s itself, so that entry of puppet_modules is not used", p, part.Path())
			part.Kind = puppetfile.Local
		}
	}
	if slices.ContainsFunc(p.parts, func(part *part) bool { return part.Kind == puppetfile.Forge }) {
		return d.chooseForge(p, file)
	}
	return nil
}
