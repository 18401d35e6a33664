// Package value is the data model that YAML, templates, variables and modules share.
//
// A value is one of:
//
//	nil, bool, int, *big.Int (only beyond int), float64, string, Bytes, Date, DateTime, *List, Tuple, *Map
//
// Before it is rendered, a value may also hold *Template, *Vault, Unsafe and View.
//
// A plain string is data, and is never rendered; it may hold bytes that are not UTF-8.
// Only a *Template is rendered, and only the project's own files yield one.
// Values are shared between hosts and goroutines: change only what you made or cloned.
package value

import (
	"math/big"
	"strings"
	"time"

	"hoist/runner/internal/base/diag"
)

// Template is trusted text that holds Jinja markers.
type Template struct {
	Text string
	Pos  diag.Pos
}

// Trust returns text from the project's own files as a value: a *Template if it has markers, else the string.
func Trust(text string, pos diag.Pos) any {
	if HasMarkers(text) {
		return &Template{Text: text, Pos: pos}
	}
	return text
}

// HasMarkers reports whether trusted text needs rendering.
func HasMarkers(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") ||
		strings.HasPrefix(text, "#jinja2:")
}

// Unsafe wraps plain data that came from a host, a lookup or an !unsafe tag. Rendering unwraps it, and
// remembers that it did, so that text built from it is never evaluated as an expression.
type Unsafe struct {
	Value any
	// Doubt is set only in a preview.
	Doubt *Doubt
}

// HiddenArgument stands for a secret argument in the invocation that a module returns.
const HiddenArgument = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// Vault is an inline encrypted string, opened on first use.
type Vault struct {
	Ciphertext string
	Pos        diag.Pos
	Open       func() (string, error)
}

// View is a read-only mapping that is computed on demand, such as hostvars.
type View interface {
	Lookup(name string) (any, bool)
	Names() []string
}

// Namespace is a View whose templates are rendered against the View itself, as one host's variables are.
type Namespace interface {
	View
	// Owner names whose variables these are, for messages.
	Owner() string
}

// Bytes is Python's bytes.
type Bytes string

// Tuple is Python's tuple.
type Tuple []any

// Date is a day with no time.
type Date struct{ Time time.Time }

// DateTime is a moment. One that is not Aware has no zone, and keeps its clock reading in UTC.
type DateTime struct {
	Time  time.Time
	Aware bool
}

// List is an ordered sequence. Positions is set only by parsers.
type List struct {
	Items     []any
	Positions []diag.Pos
}

// NewList returns a list of items, which it keeps.
func NewList(items ...any) *List { return &List{Items: items} }

// Strings returns a list of the given strings.
func Strings(items []string) *List {
	list := &List{Items: make([]any, len(items))}
	for i, item := range items {
		list.Items[i] = item
	}
	return list
}

// PosOf returns where item i was written, if that is known.
func (l *List) PosOf(i int) diag.Pos {
	if i < len(l.Positions) {
		return l.Positions[i]
	}
	return diag.Pos{}
}

// Text returns the characters of a string, a *Template (unrendered) or an unsafe string.
func Text(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case *Template:
		return v.Text, true
	case Unsafe:
		return Text(v.Value)
	}
	return "", false
}

// Items returns the elements of a list or tuple.
func Items(v any) ([]any, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// Listify returns a sequence's elements, none for nil, and any other value alone.
func Listify(v any) []any {
	if items, ok := Items(v); ok || v == nil {
		return items
	}
	return []any{v}
}

// Strs returns the Str of each element that Listify gives.
func Strs(v any) []string {
	var texts []string
	for _, item := range Listify(v) {
		texts = append(texts, Str(item))
	}
	return texts
}

// ParseBool reads the spellings that Ansible accepts for a boolean parameter or keyword.
func ParseBool(v any) (result, ok bool) {
	switch v := v.(type) {
	case bool:
		return v, true
	case int:
		return v == 1, v == 0 || v == 1
	case float64:
		return v == 1, v == 0 || v == 1
	case string:
		switch strings.ToLower(strings.TrimSpace(v)) {
		case "y", "yes", "on", "1", "true", "t":
			return true, true
		case "n", "no", "off", "0", "false", "f":
			return false, true
		}
	}
	return false, false
}

// Integer returns n as a value: an int if it fits.
func Integer(n *big.Int) any {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

// Convert returns a new *Map or *List with convert applied to each element of a mapping or a sequence. Any other value stays as it is.
func Convert(v any, convert func(any) any) any {
	if m, ok := v.(*Map); ok {
		converted := m.CloneEntries()
		for i, e := range converted.entries {
			converted.SetEntry(i, convert(e.value))
		}
		return converted
	}
	items, ok := Items(v)
	if !ok {
		return v
	}
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return NewList(converted...)
}
