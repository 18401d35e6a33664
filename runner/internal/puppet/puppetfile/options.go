package puppetfile

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
)

var optionsOf = map[Kind][]string{
	Forge: {"type", "install_path", "exclude_spec", "local", "source", "version"},
	Local: {"type", "install_path", "exclude_spec", "local"},
	Git: {"type", "install_path", "exclude_spec", "local", "source", "version",
		"git", "ref", "tag", "branch", "commit", "default_branch", "default_branch_override"},
}

func (r *reader) applyOptions(m *Module, c *call) (err error) {
	m.Kind, err = r.kindOf(c)
	if err != nil {
		return err
	}
	var refKey, override, fallback string
	ownPlace := false
	for _, o := range c.options {
		if err := r.checkKnown(m.Kind, o.key); err != nil {
			return err
		}
		switch key := o.key.text; {
		case key == "type" || key == "local":
		case key == "exclude_spec":
			m.ExcludeSpec = isTrue(o.value)
		case key == "install_path" && isNil(o.value):
		case key == "install_path":
			ownPlace = true
			m.Parent, err = r.folder(":install_path", o.value)
		case key == "source" && m.Kind == Forge:
			r.warnf(o.key, "the Forge module %s ignores :source, as in r10k", m.Name)
		case m.Kind == Forge:
			err = r.setForgeVersion(m, o.value)
		case key == "git" || key == "source":
			if o.value.kind != text {
				return r.errorf(o.value, ":%s must be a repository's URL, in quotes", key)
			}
			m.Repo = o.value.text
		case key == "default_branch":
			fallback, err = r.refName(o)
		case key == "default_branch_override":
			override, err = r.refName(o)
		default:
			if refKey != "" {
				r.warnf(o.key, "the module %s has both :%s and :%s, and the last one counts", m.Name, refKey, key)
			}
			refKey = key
			m.Version, err = r.refName(o)
			m.ControlBranch = o.value.kind == symbol && o.value.text == "control_branch"
		}
		if err != nil {
			return err
		}
	}
	if m.ControlBranch {
		m.Version = ""
	}
	for _, name := range []string{override, fallback} {
		if name != "" {
			m.Fallbacks = append(m.Fallbacks, name)
		}
	}
	// r10k deletes spec only in the moduledir.
	m.ExcludeSpec = m.ExcludeSpec && !ownPlace
	return nil
}

func (r *reader) warnf(at token, format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, r.errorf(at, format, args...))
}

func (r *reader) kindOf(c *call) (Kind, error) {
	given := map[string]token{}
	for _, o := range c.options {
		given[o.key.text] = o.value
	}
	_, git := given["git"]
	_, svn := given["svn"]
	local, hasLocal := given["local"]
	switch named := given["type"].text; {
	case git || named == "git":
		return Git, nil
	case svn || named == "svn":
		return 0, r.errorf(c.name, "hoist cannot deploy a module from svn").WithHint("Keep it in git or on a Forge.")
	case hasLocal && isTrue(local) || named == "local":
		return Local, nil
	case named == "forge":
		return Forge, nil
	case named != "":
		return 0, r.errorf(c.name, "hoist cannot deploy a module of :type %q", named).WithHint("Keep it in git or on a Forge.")
	}
	return 0, r.errorf(c.name, "the options do not say where the module comes from").
		WithHint("Give :git, :local => true, or :type => 'forge'.")
}

func isTrue(value token) bool { return value.kind != word || value.text == "true" }

func isNil(value token) bool { return value.kind == word && value.text == "nil" }

func (r *reader) setForgeVersion(m *Module, value token) error {
	switch {
	case isNil(value):
		m.Version = ""
	case value.kind == symbol && value.text == Latest, value.kind == text && IsExactVersion(value.text):
		m.Version = value.text
	default:
		return r.errorf(value, "%q is not a version of a Forge module", value.text).
			WithHint("Give an exact version in quotes, such as '1.10.0', or :latest.")
	}
	return nil
}

// refName refuses a number that Ruby would respell, as it makes 1.1 of 1.10.
func (r *reader) refName(o option) (string, error) {
	value := o.value
	whole := strings.Trim(value.text, "0123456789") == "" && !strings.HasPrefix(value.text, "0")
	switch {
	case isNil(value):
		return "", nil
	case value.kind == number && !whole:
		return "", r.errorf(value, ":%s is the number %s, and not a name", o.key.text, value.text).
			WithHint("Quote it: '" + value.text + "'.")
	case value.kind == word || value.text == "":
		return "", r.errorf(value, ":%s must name a branch, a tag or a commit", o.key.text)
	}
	return value.text, nil
}

func (r *reader) checkKnown(kind Kind, key token) error {
	if slices.Contains(optionsOf[kind], key.text) {
		return nil
	}
	return r.errorf(key, "hoist cannot honour the option %q of this module", key.text).WithHint(diag.Suggest(key.text, optionsOf[kind]))
}
