package modspec

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/value"
)

// Param is one parameter, as its field's tags describe it.
type Param struct {
	Name                   string
	Aliases, Choices       []string
	Default, Doc, Refuse   string
	Required, Path, Secret bool
	// Expression parameters reach their action unrendered.
	Expression bool
	HasDefault bool
	null       nullRule
	uses       []Use
	index      []int
	goType     reflect.Type
}

var (
	paramCache sync.Map // reflect.Type -> []Param
	mapType    = reflect.TypeFor[*value.Map]()
)

func paramsOf(t reflect.Type) []Param {
	if cached, ok := paramCache.Load(t); ok {
		params, _ := cached.([]Param)
		return params
	}
	var params []Param
	for _, field := range reflect.VisibleFields(t) {
		tag, ok := field.Tag.Lookup("arg")
		if !ok {
			continue
		}
		parts := strings.Split(tag, ",")
		p := Param{
			Name: parts[0], Aliases: tagList(field, "alias"), Choices: tagList(field, "choices"),
			Doc: field.Tag.Get("doc"), Refuse: field.Tag.Get("refuse"),
			Required: slices.Contains(parts[1:], "required"), Path: slices.Contains(parts[1:], "path"),
			Secret: slices.Contains(parts[1:], "secret"), Expression: slices.Contains(parts[1:], "expression"),
			index: field.Index, goType: field.Type,
		}
		p.Default, p.HasDefault = field.Tag.Lookup("default")
		p.null = p.nullRule(field.Tag.Get("null"))
		p.uses = p.parseUses(tagList(field, "use"))
		params = append(params, p)
	}
	paramCache.Store(t, params)
	return params
}

func tagList(field reflect.StructField, key string) []string {
	if tag := field.Tag.Get(key); tag != "" {
		return strings.Split(tag, ",")
	}
	return nil
}

// Named reports whether name is the parameter's name or one of its aliases.
func (p *Param) Named(name string) bool { return name == p.Name || slices.Contains(p.Aliases, name) }

// Type names the parameter's type as Ansible's manuals do.
func (p *Param) Type() string {
	t := p.goType
	if t != mapType && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case t == mapType || kind == reflect.Struct:
		return "dict"
	case kind == reflect.Slice:
		return "list"
	case kind == reflect.Interface:
		return "raw"
	case kind == reflect.Float64:
		return "float"
	case p.Path:
		return "path"
	case kind == reflect.String:
		return "str"
	}
	return t.Kind().String()
}

func (p *Param) isText() bool { return p.Type() == "str" || p.Type() == "path" }

// written returns what args has for the parameter, which may be null. An alias beats the name.
func (p *Param) written(args *value.Map) (v any, present bool) {
	v, present = args.Get(p.Name)
	for _, alias := range p.Aliases {
		if aliased, ok := args.Get(alias); ok {
			v, present = aliased, true
		}
	}
	return v, present
}

// Secrets returns the texts that args gives for the module's secret parameters.
func (s *Spec) Secrets(args *value.Map) []string {
	var secrets []string
	for _, p := range s.Params() {
		if !p.Secret {
			continue
		}
		v, _ := p.written(args)
		for _, item := range value.Listify(v) {
			secrets = append(secrets, value.Str(item))
		}
	}
	return secrets
}
