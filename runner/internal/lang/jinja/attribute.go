package jinja

import (
	"maps"
	"math/big"
	"strings"

	"hoist/runner/internal/base/value"
)

// table holds functions by name. Each is filled by init functions, and only read afterwards.
type table map[string]*Func

var (
	filters = table{}
	tests   = table{}
	globals = table{}

	textMethods     = table{}
	bytesMethods    = table{}
	listMethods     = table{}
	tupleMethods    = table{}
	dictMethods     = table{}
	integerMethods  = table{}
	floatMethods    = table{}
	dateMethods     = table{}
	dateTimeMethods = table{}
)

// Filters returns a copy of Jinja's own filters by name.
func Filters() map[string]*Func { return maps.Clone(filters) }

// Tests returns a copy of Jinja's own tests by name.
func Tests() map[string]*Func { return maps.Clone(tests) }

// IsGlobal reports whether name is one of Jinja's own global functions.
func IsGlobal(name string) bool { return globals[name] != nil }

// add registers a function under names that are separated by spaces.
func (t table) add(names, signature string, mode Mode, run func(*Call) (any, error)) {
	for name := range strings.FieldsSeq(names) {
		t[name] = &Func{Name: name, Signature: signature, Mode: mode, Run: run}
	}
}

func (t table) bind(receiver any, name string) (any, bool) {
	if function, ok := t[name]; ok {
		return &method{receiver, function}, true
	}
	return nil, false
}

// method is a function with its first argument given.
type method struct {
	receiver any
	function *Func
}

func (m *method) call(r *run, args []any, keywords *value.Map) (any, error) {
	if r.readOnly {
		m = m.onCopy()
	}
	var room [4]any
	return r.invoke(m.function, append(append(room[:0], m.receiver), args...), keywords)
}

func (*method) TypeName() string { return "builtin_function_or_method" }

// attribute is Python's getattr().
func attribute(v any, name string) (any, bool) {
	if own, ok := v.(object); ok {
		return own.attribute(name)
	}
	switch content := peek(v).(type) {
	case *value.Map, value.View:
		return dictMethods.bind(v, name)
	case string:
		return textMethods.bind(content, name)
	case *value.List:
		return listMethods.bind(v, name)
	case value.Tuple:
		return tupleMethods.bind(v, name)
	case value.Bytes:
		return bytesMethods.bind(v, name)
	case int, bool, *big.Int, float64:
		return numberAttribute(v, name)
	case value.Date, value.DateTime:
		return dateAttribute(v, name)
	case Range:
		if bound, ok := value.NewMap("start", content.Start, "stop", content.Stop, "step", content.Step).Get(name); ok {
			return bound, true
		}
		return tupleMethods.bind(v, name)
	}
	return nil, false
}

// record is a tuple whose elements also have names.
type record struct {
	names []string
	items value.Tuple
}

func (r *record) data() any { return r.items }

func (r *record) attribute(name string) (any, bool) {
	for i := range r.names {
		if r.names[i] == name {
			return r.items[i], true
		}
	}
	return tupleMethods.bind(r.items, name)
}

func (*record) TypeName() string { return "tuple" }
