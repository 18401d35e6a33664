package modspec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// CheckWritten lists the faults in arguments that are not yet rendered. Unless complete, more may be added at run time.
func (s *Spec) CheckWritten(args *value.Map, complete bool) []error {
	var faults []error
	for name, v := range args.Fields() {
		one := value.NewMap(name, v)
		one.Pos = args.Pos
		one.SetPos(name, args.PosOf(name))
		if value.HasMarkers(name) {
			complete = false
		} else if err := s.CheckNames(one); err != nil {
			faults, complete = append(faults, err), false
		}
	}
	var missing []string
	for _, p := range s.Params() {
		switch v, given := p.given(args); {
		case !given && p.Required && !p.HasDefault:
			missing = append(missing, p.Name)
		case v != nil && isLiteral(v):
			if err := (decoder{}).set(&p, reflect.New(p.goType).Elem(), v, true); err != nil {
				faults = append(faults, diag.At(args.PosOf(p.Name), err))
			}
		}
	}
	if complete && missing != nil {
		slices.Sort(missing)
		return append(faults, fmt.Errorf("missing required arguments: %s", strings.Join(missing, ", ")))
	}
	// A template may give omit, or any value, so the rules can judge only literals.
	if complete && isLiteral(args) {
		if err := s.Rules.check(s.Params(), args); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

func isLiteral(v any) bool {
	switch v := v.(type) {
	case *value.Template, *value.Vault, value.Unsafe:
		return false
	case *value.List:
		return !slices.ContainsFunc(v.Items, func(item any) bool { return !isLiteral(item) })
	case *value.Map:
		for _, item := range v.All() {
			if !isLiteral(item) {
				return false
			}
		}
	}
	return true
}
