package deploy

import (
	"cmp"
	"fmt"
	"strings"

	"hoist/runner/internal/puppet/forge"
	"hoist/runner/internal/puppet/mirror"
	"hoist/runner/internal/puppet/puppetfile"
)

// A plan is all that goes into one snapshot.
type plan struct {
	source      Source
	environment string
	control     *mirror.Mirror
	revision    mirror.Revision
	moduleDir   string
	parts       []*part
	// forge is nil unless a part needs it. versions holds what the branch last had from it, by slug.
	forge    *forge.Client
	versions map[string]string
	faults   []error
}

// A part is one module of a plan.
type part struct {
	puppetfile.Module
	// fromVariable says that puppet_modules declares it, and committed that the control repo has something in its place.
	fromVariable, committed bool

	// Resolving sets a mirror and a commit, a release and its version, or neither if the committed files stay.
	mirror  *mirror.Mirror
	commit  string
	release forge.Release
	version string
	err     error
}

func (p *part) installs() bool { return p.commit != "" || p.release.SHA256 != "" }

func (p *part) String() string {
	switch {
	case p.Kind == puppetfile.Git && p.ControlBranch:
		return fmt.Sprintf("module %s (%s at :control_branch)", p.Name, p.Repo)
	case p.Kind == puppetfile.Git && p.Version != "":
		return fmt.Sprintf("module %s (%s at %s)", p.Name, p.Repo, p.Version)
	case p.Kind == puppetfile.Git:
		return fmt.Sprintf("module %s (%s)", p.Name, p.Repo)
	case p.Kind == puppetfile.Forge:
		return strings.TrimSpace("module " + p.Slug() + " " + p.Version)
	}
	return "module " + p.Name
}

// errorAt gives a message the module's place and name.
func (p *part) errorAt(err error) error { return placed(p.Pos, fmt.Errorf("%s: %w", p, err)) }

func (p *plan) String() string { return p.source.Repo + " at " + cmp.Or(p.source.Version, mirror.Head) }

func (p *plan) allFaults() (all []error) {
	for _, err := range p.faults {
		all = append(all, fault{p.String(), err})
	}
	for _, part := range p.parts {
		if part.err != nil {
			all = append(all, fault{p.String(), part.errorAt(part.err)})
		}
	}
	return all
}
