package puppetfile

import (
	"fmt"
	"path"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
)

// Kind says where a module comes from.
type Kind int

// The kinds of module. A local one is committed in the control repo.
const (
	Forge Kind = iota
	Git
	Local
)

// Latest is the Version of a Forge module that follows the newest release.
const Latest = "latest"

// Module is one mod declaration.
type Module struct {
	Pos         diag.Pos
	Kind        Kind
	Owner, Name string
	// Parent is the folder that holds the module, relative to the environment.
	Parent string
	// Version is a git ref, an exact Forge version or Latest. It may be empty.
	Version     string
	ExcludeSpec bool

	Repo          string
	ControlBranch bool
	// Fallbacks are the refs to try if the repo lacks the one that is wanted.
	Fallbacks []string
}

// Path is the module's own folder, relative to the environment.
func (m Module) Path() string { return path.Join(m.Parent, m.Name) }

// Slug is the module's name on the Forge.
func (m Module) Slug() string { return m.Owner + "-" + m.Name }

var (
	titlePattern   = once.Regexp(`^(?:(\w+)[-/])?(\w+)$`)
	versionPattern = once.Regexp(`^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$`)
)

// SplitTitle reads name, owner/name or owner-name.
func SplitTitle(title string) (owner, name string, err error) {
	parts := titlePattern().FindStringSubmatch(title)
	if parts == nil {
		return "", "", fmt.Errorf("%q is no module's name: write name or owner/name, in letters, digits and underscores", title)
	}
	return parts[1], parts[2], nil
}

// IsExactVersion reports whether a version is one that a Forge release can have.
func IsExactVersion(version string) bool { return versionPattern().MatchString(version) }

func (r *reader) declareModule(c *call) error {
	if len(c.values) == 0 || c.values[0].kind != text {
		return r.errorf(c.name, "mod needs the module's name first, in quotes")
	}
	if len(c.values) > 2 || len(c.values) == 2 && c.hasHash {
		return r.errorf(c.name, "mod takes a name, and then a version or options but not both").
			WithHint("A Forge module with options is written :type => 'forge', :version => '1.2.3'.")
	}
	m := Module{Pos: diag.Pos{File: r.file, Line: c.name.line}, Parent: r.result.ModuleDir}
	var err error
	m.Owner, m.Name, err = SplitTitle(c.values[0].text)
	if err != nil {
		return diag.At(m.Pos, err)
	}
	if line, twice := r.declared[m.Name]; twice {
		return r.errorf(c.name, "the module %s is declared on line %d already", m.Name, line)
	}
	r.declared[m.Name] = c.name.line
	if c.hasHash {
		err = r.applyOptions(&m, c)
	} else if len(c.values) == 2 {
		err = r.setForgeVersion(&m, c.values[1])
	}
	switch {
	case err != nil:
		return err
	case m.Kind == Forge && m.Owner == "":
		return r.errorf(c.name, "the module %s has no :git, and its name lacks the owner that the Forge needs", m.Name)
	case m.Kind == Git && m.Repo == "":
		return r.errorf(c.name, "the git module %s names no repository", m.Name)
	}
	r.result.Modules = append(r.result.Modules, m)
	return nil
}
