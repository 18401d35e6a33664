package jinja

import (
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
)

// macroDefinition evaluates to a macro.
type macroDefinition struct {
	name       string
	parameters []string
	defaults   []expression
	body       body
	// A macro accepts extra arguments and a caller only if its body mentions them.
	usesVarargs, usesKwargs, usesCaller bool
}

// noteRead records a name that the body reads, and reports whether the macro provides it.
func (d *macroDefinition) noteRead(name string) bool {
	switch {
	case slices.Contains(d.parameters, name):
		return false
	case name == "varargs":
		d.usesVarargs = true
	case name == "kwargs":
		d.usesKwargs = true
	case name == "caller":
		d.usesCaller = true
	default:
		return false
	}
	return true
}

func (d *macroDefinition) eval(f *frame) (any, error) { return &macro{d, f}, nil }

type macro struct {
	*macroDefinition
	home *frame
}

func (m *macro) call(r *run, args []any, keywords *value.Map) (any, error) {
	// A macro may outlive the run that defined it, as the value of a variable.
	defer func(home *run) { m.home.run = home }(m.home.run)
	m.home.run = r
	return r.captured(func(out *output) error {
		return r.nested("macro", m.name, func() error {
			f := m.home.inner()
			if err := m.bind(f, args, keywords.Clone()); err != nil {
				return err
			}
			return m.body.exec(f, out)
		})
	})
}

func (m *macro) bind(f *frame, args []any, keywords *value.Map) error {
	for i, name := range m.parameters {
		if i < len(args) {
			f.set(name, args[i])
		} else if v, ok := keywords.Delete(name); ok {
			f.set(name, v)
		}
	}
	for i, name := range m.parameters {
		if find(f.bindings, name) >= 0 {
			continue
		}
		if m.defaults[i] == nil {
			f.set(name, Missing(fmt.Sprintf("parameter '%s' was not provided", name)))
		} else if v, err := m.defaults[i].eval(f); err != nil {
			return err
		} else {
			f.set(name, v)
		}
	}
	return m.bindExtras(f, args[min(len(args), len(m.parameters)):], keywords)
}

func (m *macro) bindExtras(f *frame, args []any, keywords *value.Map) error {
	if m.usesCaller {
		caller, ok := keywords.Delete("caller")
		if !ok {
			caller = Missing("No caller defined")
		}
		f.set("caller", caller)
	}
	if m.usesKwargs {
		f.set("kwargs", keywords)
	} else if keywords.Len() > 0 {
		return fmt.Errorf("macro '%s' takes no keyword argument '%s'", m.name, keywords.Keys()[0])
	}
	if m.usesVarargs {
		f.set("varargs", value.Tuple(args))
	} else if len(args) > 0 {
		return fmt.Errorf("macro '%s' takes not more than %d argument(s)", m.name, len(m.parameters))
	}
	return nil
}

func (m *macro) attribute(name string) (any, bool) {
	return value.NewMap("name", m.name, "arguments", value.Tuple(value.Strings(m.parameters).Items),
		"catch_kwargs", m.usesKwargs, "catch_varargs", m.usesVarargs, "caller", m.usesCaller).Get(name)
}

func (*macro) TypeName() string { return "Macro" }
func (m *macro) Str() string    { return m.Repr() }
func (m *macro) Repr() string   { return "<Macro '" + m.name + "'>" }
