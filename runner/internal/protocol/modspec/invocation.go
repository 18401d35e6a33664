package modspec

import (
	"reflect"

	"hoist/runner/internal/base/value"
)

// Completed returns args as a result's invocation shows them: with every parameter, converted, and with secrets hidden.
func (s *Spec) Completed(args *value.Map) *value.Map {
	all := args.Clone()
	for _, p := range s.Params() {
		v, given := p.given(args)
		if !given && p.HasDefault {
			v = p.Default
		} else if given && v == nil && p.isText() {
			v = ""
		}
		field := reflect.New(p.goType).Elem()
		switch {
		case v == nil || p.Name == "content": // a file's text may be long, or secret
			v = nil
		case p.Secret:
			v = value.HiddenArgument
			for _, alias := range p.Aliases {
				all.Delete(alias)
			}
		case p.Type() != "dict" && p.Type() != "raw" && !nested(p.goType) && (decoder{}).convert(&p, field, v) == nil:
			v = value.From(field.Interface())
		}
		all.Set(p.Name, v)
	}
	return all
}

func nested(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct
}
