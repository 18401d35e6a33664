package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/puppet/mirror"
	"hoist/runner/internal/puppet/puppetfile"
)

// defaultRef is what r10k takes for a git module that names none.
const defaultRef = "master"

// resolve fetches what a part needs.
func (d *deployment) resolve(ctx context.Context, p *plan, part *part) (err error) {
	switch part.Kind {
	case puppetfile.Git:
		err = d.resolveGit(ctx, p, part)
	case puppetfile.Forge:
		err = d.resolveForge(ctx, p, part)
	case puppetfile.Local:
		if !part.committed {
			d.warnAbout(part, "it is :local, and the control repo has no %s", part.Path())
		}
	}
	if part.committed && part.installs() {
		d.warnAbout(part, "it replaces the control repo's own %s", part.Path())
	}
	return err
}

func (d *deployment) warnAbout(part *part, format string, args ...any) {
	d.warnf("%v", part.errorAt(fmt.Errorf(format, args...)))
}

func (d *deployment) resolveGit(ctx context.Context, p *plan, part *part) (err error) {
	part.mirror, err = d.mirrors.Open(part.Repo)
	if err != nil {
		return err
	}
	prefer, preferred := mirror.TagFirst, "tag"
	if part.fromVariable {
		prefer, preferred = mirror.BranchFirst, "branch"
	}
	names := part.candidates(cmp.Or(p.revision.Branch, p.revision.Default))
	if len(names) == 0 {
		return errors.New("the control repo is at no branch, and the module has no :default_branch")
	}
	for _, name := range names {
		revision, err := part.mirror.Resolve(ctx, name, prefer)
		if errors.Is(err, mirror.ErrNoSuchRef) {
			continue
		}
		if revision.Ambiguous {
			d.warnAbout(part, "a branch and a tag have the name %s, and the %s is taken", name, preferred)
		}
		if err == nil && name != names[0] && !part.ControlBranch {
			d.warnAbout(part, "the repository has no %s, so %s is taken", names[0], name)
		}
		part.commit = revision.Commit
		return err
	}
	return fmt.Errorf("the repository has no branch, tag or commit %s", strings.Join(names, " or "))
}

// candidates lists the refs to try, in order.
func (p *part) candidates(controlBranch string) []string {
	switch {
	case p.ControlBranch && controlBranch == "":
		return p.Fallbacks
	case p.ControlBranch:
		return slices.Concat([]string{controlBranch}, p.Fallbacks)
	case p.Version == "" && len(p.Fallbacks) == 0:
		return []string{defaultRef, mirror.Head}
	}
	return slices.Concat([]string{cmp.Or(p.Version, defaultRef)}, p.Fallbacks)
}
