package modspec

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/value"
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

func (r Rules) check(params []Param, args *value.Map) error {
	find := func(name string, withDefault bool) any {
		i := slices.IndexFunc(params, func(p Param) bool { return p.Named(name) })
		if i < 0 {
			return args.At(name)
		}
		if v := params[i].given(args); v != nil || !withDefault || !params[i].HasDefault {
			return v
		}
		return params[i].Default
	}
	absent := func(names []string, withDefault bool) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return find(name, withDefault) != nil })
	}
	for _, group := range r.Exclusive {
		if len(group)-len(absent(group, false)) > 1 {
			return fmt.Errorf("parameters are mutually exclusive: %s", strings.Join(group, "|"))
		}
	}
	for _, group := range r.Together {
		if n := len(absent(group, true)); n != 0 && n != len(group) {
			return fmt.Errorf("parameters are required together: %s", strings.Join(group, ", "))
		}
	}
	for _, group := range r.OneOf {
		if len(absent(group, true)) == len(group) {
			return fmt.Errorf("one of the following is required: %s", strings.Join(group, ", "))
		}
	}
	for _, rule := range r.If {
		if err := rule.check(find(rule.Param, true), absent(rule.Needs, true)); err != nil {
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
