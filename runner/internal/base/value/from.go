package value

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// From converts ordinary Go data to a value. Values pass through unchanged.
//
// A struct becomes a *Map of its fields tagged `out:"name"` or `out:"name,omitempty"`, in order; embedded structs
// add their fields, and so does a *Map tagged `out:",inline"`. A nil slice is an empty list, and a nil pointer is nil.
// A Go map's keys are sorted.
func From(v any) any {
	switch v := v.(type) {
	case *Map:
		if v == nil {
			return nil
		}
		return v
	case nil, bool, int, float64, string, *big.Int, Bytes, Date, DateTime, *List, Tuple, *Template, *Vault, Unsafe:
		return v
	}
	return fromReflected(reflect.ValueOf(v))
}

func fromReflected(v reflect.Value) any {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return v.Bool()
	case kind == reflect.String:
		return v.String()
	case v.CanInt():
		return int(v.Int())
	case v.CanUint() && v.Uint() > math.MaxInt64:
		return new(big.Int).SetUint64(v.Uint())
	case v.CanUint():
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	case kind == reflect.Pointer && !v.IsNil():
		return From(v.Elem().Interface())
	case kind == reflect.Slice || kind == reflect.Array:
		list := &List{Items: make([]any, v.Len())}
		for i := range list.Items {
			list.Items[i] = From(v.Index(i).Interface())
		}
		return list
	case kind == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		m := NewMap()
		for _, key := range keys {
			m.SetKey(From(key.Interface()), From(v.MapIndex(key).Interface()))
		}
		return m
	case kind == reflect.Struct:
		m := NewMap()
		addFields(m, v)
		return m
	}
	return nil
}

func addFields(m *Map, v reflect.Value) {
	for i := range v.NumField() {
		field, content := v.Type().Field(i), v.Field(i)
		tag, tagged := field.Tag.Lookup("out")
		name, option, _ := strings.Cut(tag, ",")
		switch {
		case field.Anonymous && !tagged:
			content = reflect.Indirect(content)
			if content.Kind() == reflect.Struct {
				addFields(m, content)
			}
		case !tagged || option == "omitempty" && content.IsZero():
		case option == "inline":
			inner, _ := From(content.Interface()).(*Map)
			m.Update(inner)
		default:
			m.Set(name, From(content.Interface()))
		}
	}
}
