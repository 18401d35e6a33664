package modspec

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// Rules tie parameters to each other.
type Rules struct {
	// Exclusive groups allow one member at most; Together groups all or none; OneOf groups need one at least.
	Exclusive, Together, OneOf [][]string
	If                         []RequiredIf
}

// RequiredIf needs all of Needs (or, with Any, one of them) when Param has Value. A nil Value stands for any.
type RequiredIf struct {
	Param string
	Value any
	Needs []string
	Any   bool
}

// CheckRules applies rules to arguments that no spec describes. Defaults and aliases are the caller's business.
func CheckRules(r Rules, args *value.Map) error { return r.check(nil, args) }

// ruled is the arguments as the rules see them.
type ruled struct {
	params []Param
	args   *value.Map
}

// find returns the value of a parameter, and whether it has one. A null is one.
func (a ruled) find(name string, withDefault bool) (v any, present bool) {
	i := slices.IndexFunc(a.params, func(p Param) bool { return p.Named(name) })
	if i < 0 {
		return a.args.Get(name)
	}
	p := &a.params[i]
	if _, given := p.given(a.args); !given && withDefault && p.HasDefault {
		return p.Default, true
	}
	return p.written(a.args)
}

func (a ruled) absent(names []string, withDefault bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, present := a.find(name, withDefault)
		return present
	})
}

// unset is absent, and the names whose value is null.
func (a ruled) unset(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		v, _ := a.find(name, true)
		return v != nil
	})
}

func (r Rules) check(params []Param, args *value.Map) error {
	a := ruled{params, args}
	for _, group := range r.Exclusive {
		if len(group)-len(a.absent(group, false)) > 1 {
			return fmt.Errorf("parameters are mutually exclusive: %s", strings.Join(group, "|"))
		}
	}
	for _, group := range r.Together {
		if n := len(a.absent(group, true)); n != 0 && n != len(group) {
			return fmt.Errorf("parameters are required together: %s", strings.Join(group, ", "))
		}
	}
	for _, group := range r.OneOf {
		if len(a.absent(group, true)) == len(group) {
			return fmt.Errorf("one of the following is required: %s", strings.Join(group, ", "))
		}
	}
	for _, rule := range r.If {
		// A native module relies on the values that its rules ask for, so for it a null is not enough.
		missing := a.unset(rule.Needs)
		if params == nil && rule.Value != nil {
			missing = a.absent(rule.Needs, true)
		}
		actual, _ := a.find(rule.Param, true)
		if err := rule.check(actual, missing); err != nil {
			return err
		}
	}
	return nil
}

func (r RequiredIf) check(actual any, missing []string) error {
	if _, wantsBool := r.Value.(bool); wantsBool && actual != nil {
		actual, _ = value.ParseBool(actual)
	}
	names := strings.Join(missing, ", ")
	switch {
	case actual == nil || len(missing) == 0 || r.Any && len(missing) < len(r.Needs):
		return nil
	case r.Value == nil:
		return fmt.Errorf("missing parameter(s) required by '%s': %s", r.Param, names)
	case value.Str(actual) != value.Str(r.Value):
		return nil
	case r.Any:
		return fmt.Errorf("%s is %s but any of the following are missing: %s", r.Param, value.Str(r.Value), names)
	}
	return fmt.Errorf("%s is %s but all of the following are missing: %s", r.Param, value.Str(r.Value), names)
}
