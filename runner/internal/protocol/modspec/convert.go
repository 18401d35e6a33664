package modspec

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// convert stores v in field, with the conversions that Ansible's argument specs allow.
func (d decoder) convert(p *Param, field reflect.Value, v any) error {
	var converted any
	ok := true
	switch kind := field.Kind(); {
	case field.Type() == mapType:
		converted, ok = ToMap(v)
	case kind == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return d.convert(p, field.Elem(), v)
	case kind == reflect.Slice:
		return d.convertList(p, field, v)
	case kind == reflect.Struct:
		return d.convertOptions(p, field, v)
	case kind == reflect.String:
		return d.convertText(p, field, v)
	case kind == reflect.Bool:
		converted, ok = value.ParseBool(v)
	case kind == reflect.Int:
		converted, ok = ToInt(v)
	case kind == reflect.Float64:
		converted, ok = ToFloat(v)
	case v == nil:
		return nil
	default:
		converted = v
	}
	if !ok {
		return wrongType(p, v)
	}
	field.Set(reflect.ValueOf(converted).Convert(field.Type()))
	_, err := p.choose(converted)
	return err
}

func wrongType(p *Param, v any) error {
	err := diag.Errorf(diag.Pos{}, "argument '%s' is of type %s and we were unable to convert to %s: %s",
		p.Name, value.TypeName(v), p.Type(), value.Repr(v))
	if v == nil {
		return err.WithHint("Give it a value, or leave it out with `{{ omit if x is none else x }}`.")
	}
	return err
}

func (d decoder) convertText(p *Param, field reflect.Value, v any) error {
	if v == nil {
		v = ""
	}
	text, err := p.choose(v)
	if p.Path && d.expand != nil {
		text = d.expand(text)
	}
	field.SetString(text)
	return err
}

// choose returns v as text, if it is among the choices. YAML turns the choice `yes` into a boolean, so that is undone.
func (p *Param) choose(v any) (string, error) {
	text := value.Str(v)
	if p.Choices == nil || slices.Contains(p.Choices, text) {
		return text, nil
	}
	if text == "True" || text == "False" {
		for _, choice := range p.Choices {
			if b, ok := value.ParseBool(choice); ok && b == (text == "True") {
				return choice, nil
			}
		}
	}
	return "", diag.Errorf(diag.Pos{}, "value of %s must be one of: %s, got: %s", p.Name, strings.Join(p.Choices, ", "), text).
		WithHint(diag.Suggest(text, p.Choices))
}

func (d decoder) convertList(p *Param, field reflect.Value, v any) error {
	items, ok := ToList(v)
	if _, single := v.(*value.Map); single && field.Type().Elem().Kind() != reflect.String {
		items, ok = []any{v}, true
	}
	if !ok {
		return wrongType(p, v)
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.convert(p, field.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) convertOptions(p *Param, field reflect.Value, v any) error {
	options, ok := ToMap(v)
	if !ok {
		return wrongType(p, v)
	}
	if err := checkNames("'"+p.Name+"'", paramsOf(field.Type()), options); err != nil {
		return err
	}
	return d.fill(field, options)
}

// ToList reads a list, a comma-separated string, or a number as a list.
func ToList(v any) ([]any, bool) {
	switch v := v.(type) {
	case string:
		if v == "" {
			return nil, true
		}
		return value.Strings(strings.Split(v, ",")).Items, true
	case int, float64, bool:
		return []any{value.Str(v)}, true
	}
	return value.Items(v)
}

// ToInt reads a whole number, or its text.
func ToInt(v any) (int, bool) {
	if n, ok := v.(int); ok {
		return n, true
	}
	if n, err := strconv.Atoi(value.Str(v)); err == nil {
		return n, true
	}
	f, ok := ToFloat(v)
	return int(f), ok && f == math.Trunc(f) && math.Abs(f) < 1<<62
}

// ToFloat reads a number, or its text.
func ToFloat(v any) (float64, bool) {
	if b, ok := v.(bool); ok {
		if b {
			return 1, true
		}
		return 0, true
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64)
	return f, err == nil
}

// ToMap reads a mapping, a JSON or Python object, or key=value pairs.
func ToMap(v any) (*value.Map, bool) {
	text, isText := v.(string)
	if !isText {
		m, ok := v.(*value.Map)
		return m, ok
	}
	if strings.HasPrefix(text, "{") {
		parsed, err := value.ParseJSON(text)
		if err != nil {
			parsed, _ = value.ParseLiteral(text)
		}
		m, ok := parsed.(*value.Map)
		return m, ok
	}
	m := value.NewMap()
	for _, pair := range splitPairs(text) {
		key, item, found := strings.Cut(pair, "=")
		if !found {
			return nil, false
		}
		m.Set(key, item)
	}
	return m, m.Len() > 0
}

// splitPairs cuts text at commas and spaces that no quote or backslash protects.
func splitPairs(text string) []string {
	var pairs []string
	var current []rune
	var quote rune
	escaped := false
	for _, r := range text + " " {
		switch {
		case escaped:
			current, escaped = append(current, r), false
		case r == '\\':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || r != ',' && r != ' ':
			current = append(current, r)
		case len(current) > 0:
			pairs, current = append(pairs, string(current)), nil
		}
	}
	return pairs
}
