// Package mask takes the secrets out of events.
package mask

import (
	"errors"
	"reflect"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

// Event returns a copy of e without its secrets, or e itself if it holds none.
// It goes through every field of any event, unless the field's tag says otherwise.
func Event(e event.Event, secrets *secret.Set, level secret.Level) event.Event {
	if secrets.Empty() {
		return e
	}
	masked, _ := masker{secrets, level}.field(reflect.ValueOf(e))
	return masked.Interface().(event.Event)
}

type masker struct {
	secrets *secret.Set
	level   secret.Level
}

func (m masker) text(text string) string { return m.secrets.MaskAt(m.level, text) }

// field returns a value of v's type, and whether it differs.
func (m masker) field(v reflect.Value) (reflect.Value, bool) {
	switch v.Kind() {
	case reflect.String:
		text := m.text(v.String())
		return reflect.ValueOf(text).Convert(v.Type()), text != v.String()
	case reflect.Struct:
		return m.fields(v)
	case reflect.Slice, reflect.Array:
		return m.elements(v)
	case reflect.Map:
		return m.entries(v)
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return m.reference(v)
		}
	}
	return v, false
}

func (m masker) reference(v reflect.Value) (reflect.Value, bool) {
	switch held := v.Interface().(type) {
	case error:
		return reflect.ValueOf(m.err(held)), true
	case *value.Map:
		masked, changed := m.value(held)
		return reflect.ValueOf(masked), changed
	}
	if v.Kind() == reflect.Interface {
		if masked, changed := m.value(v.Interface()); changed {
			return reflect.ValueOf(masked), true
		}
		return m.field(v.Elem())
	}
	masked, changed := m.field(v.Elem())
	if !changed {
		return v, false
	}
	copied := reflect.New(v.Type().Elem())
	copied.Elem().Set(masked)
	return copied, true
}

func (m masker) fields(v reflect.Value) (reflect.Value, bool) {
	result, copied := v, false
	for i := range v.NumField() {
		declared := v.Type().Field(i)
		if !declared.IsExported() {
			continue
		}
		masked, changed := m.tagged(declared.Tag.Get("mask"), v.Field(i), v)
		if changed && !copied {
			result, copied = copyOf(v), true
		}
		if changed {
			result.Field(i).Set(masked)
		}
	}
	return result, copied
}

func copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// tagged masks a field of owner as package event describes its tags.
func (m masker) tagged(tag string, field, owner reflect.Value) (reflect.Value, bool) {
	switch tag {
	case "never":
		return field, false
	case "host":
		if name := field.String(); m.text(name) == name || m.secrets.IsHost != nil && m.secrets.IsHost(name) {
			return field, false
		}
	case "name":
		name := m.secrets.MaskName(m.level, field.String(), owner.FieldByName("Written").String())
		return reflect.ValueOf(name), name != field.String()
	case "prose":
		text := m.secrets.MaskAroundNames(m.level, field.String())
		return reflect.ValueOf(text), text != field.String()
	case "result":
		if owner.FieldByName("Style").Interface() != event.Printed { // debug's key is what it was asked for
			masked, changed := m.mapping(field.Interface().(*value.Map), m.resultKey)
			return reflect.ValueOf(masked), changed
		}
	case "values":
		masked, changed := m.values(field.Interface().(*value.Map))
		return reflect.ValueOf(masked), changed
	}
	return m.field(field)
}

func (m masker) elements(v reflect.Value) (reflect.Value, bool) {
	if bytes, ok := v.Interface().([]byte); ok {
		text := m.text(string(bytes))
		return reflect.ValueOf([]byte(text)), text != string(bytes)
	}
	result, copied := v, false
	for i := range v.Len() {
		masked, changed := m.field(v.Index(i))
		if changed && !copied {
			result, copied = copyOf(v), true
			if v.Kind() == reflect.Slice {
				result = reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v)
			}
		}
		if changed {
			result.Index(i).Set(masked)
		}
	}
	return result, copied
}

func (m masker) entries(v reflect.Value) (reflect.Value, bool) {
	result, differs := reflect.MakeMap(v.Type()), false
	for key, item := range v.Seq2() {
		key, keyChanged := m.field(key)
		item, itemChanged := m.field(item)
		result.SetMapIndex(key, item)
		differs = differs || keyChanged || itemChanged
	}
	return result, differs
}

// err keeps the places and hints that diag renders, and nothing that could give the original text back.
func (m masker) err(err error) error {
	if err == nil {
		return nil
	}
	masked := &diag.Error{Msg: m.text(err.Error()), Cause: m.err(errors.Unwrap(err))}
	if located, ok := err.(*diag.Error); ok { //nolint:errorlint // each link is copied in turn
		masked.Pos, masked.Kind, masked.Hint = located.Pos, located.Kind, m.text(located.Hint)
	}
	return masked
}
