package modspec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Decode checks rendered args against the spec and fills into, a pointer to its parameter struct.
// expand is applied to path parameters, and may be nil.
func (s *Spec) Decode(args *value.Map, into any, expand func(string) string) error {
	if err := s.CheckNames(args); err != nil {
		return err
	}
	if err := (decoder{expand}).fill(reflect.ValueOf(into).Elem(), args); err != nil {
		return err
	}
	return s.Rules.check(s.Params(), args)
}

// DecodeAction is Decode for a module that the controller carries out. There a required argument that is null is missing,
// so that `dest` never becomes the current folder.
func (s *Spec) DecodeAction(args *value.Map, into any) error {
	for _, p := range s.Params() {
		if p.Required && p.isNull(args) {
			return diag.Errorf(args.PosOf(p.Name), "missing required arguments: %s", p.Name).WithHint("Its value is null.")
		}
	}
	return s.Decode(args, into, nil)
}

// Check is Decode with nothing to fill.
func (s *Spec) Check(args *value.Map) error {
	return s.Decode(args, reflect.New(s.params).Interface(), nil)
}

// CheckNames refuses parameters that the module does not have. args need not be rendered.
func (s *Spec) CheckNames(args *value.Map) error {
	if s.Has(OpenArgs) {
		return nil
	}
	return checkNames("("+s.Name+") module", s.Params(), args)
}

func checkNames(owner string, params []Param, args *value.Map) error {
	var unknown []string
	for name := range args.Fields() {
		if !slices.ContainsFunc(params, func(p Param) bool { return p.Named(name) }) {
			unknown = append(unknown, name)
		}
	}
	if unknown == nil {
		return nil
	}
	if slices.Contains(unknown, RawParams) {
		return diag.Errorf(args.Pos, "the %s takes no free-form text, but was given %s", owner, value.Repr(args.At(RawParams))).
			WithHint("Write each argument as name=value, with quotes around a value that has spaces.")
	}
	var names []string
	for _, p := range params {
		if p.Name != RawParams {
			names = append(append(names, p.Name), p.Aliases...)
		}
	}
	slices.Sort(names)
	slices.Sort(unknown)
	hint := diag.Suggest(unknown[0], names)
	if hint == "" {
		hint = "Supported parameters include: " + strings.Join(names, ", ") + "."
	}
	return diag.Errorf(args.PosOf(unknown[0]), "Unsupported parameters for %s: %s", owner, strings.Join(unknown, ", ")).WithHint(hint)
}

type decoder struct{ expand func(string) string }

func (d decoder) fill(target reflect.Value, args *value.Map) error {
	var missing []string
	for _, p := range paramsOf(target.Type()) {
		v, explicit := p.given(args)
		switch {
		case !explicit && p.HasDefault:
			v = p.Default
		case !explicit && p.Required:
			missing = append(missing, p.Name)
			continue
		case !explicit:
			continue
		}
		if err := d.set(&p, target.FieldByIndex(p.index), v, explicit); err != nil {
			return diag.At(args.PosOf(p.Name), err)
		}
	}
	if missing != nil {
		slices.Sort(missing)
		return fmt.Errorf("missing required arguments: %s", strings.Join(missing, ", "))
	}
	return nil
}

func (d decoder) set(p *Param, field reflect.Value, v any, explicit bool) error {
	if v == nil && p.null == nullRefused {
		return wrongType(p, v)
	}
	err := d.convert(p, field, v)
	if err == nil && explicit && p.Refuse != "" && !d.isDefault(p, field) {
		return fmt.Errorf("hoist cannot honour the parameter '%s': %s", p.Name, p.Refuse)
	}
	return err
}

func (d decoder) isDefault(p *Param, field reflect.Value) bool {
	usual := reflect.New(field.Type()).Elem()
	if p.HasDefault && d.convert(p, usual, p.Default) != nil {
		return false
	}
	return reflect.DeepEqual(usual.Interface(), field.Interface()) || field.Kind() == reflect.Slice && field.Len()+usual.Len() == 0
}
