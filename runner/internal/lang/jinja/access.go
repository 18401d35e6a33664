package jinja

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

// object is a value with attributes of its own.
type object interface {
	attribute(name string) (any, bool)
}

// GetAttr is Jinja's v.name: an attribute, else an item, else an *Undefined.
func GetAttr(v any, name string) any {
	v = force(v)
	if found, ok := attribute(v, name); ok {
		return found
	}
	if found, ok := field(v, name); ok {
		return found
	}
	return absent(v, name)
}

// GetItem is Jinja's v[key]: an item, else an attribute, else an *Undefined.
func GetItem(v, key any) any {
	v = force(v)
	if _, undefined := v.(*Undefined); undefined {
		return absent(v, key)
	}
	key, err := Plain(key)
	if err != nil {
		return Postpone(err)
	}
	if found, ok := item(v, key); ok {
		return found
	}
	if name, ok := key.(string); ok {
		if found, ok := attribute(v, name); ok {
			return found
		}
	}
	return absent(v, key)
}

// GetPath follows an `attribute=` argument: keys and indexes joined by dots, or one key that is not text.
func GetPath(v, path any) any {
	text, ok := path.(string)
	if !ok {
		return GetItem(v, path)
	}
	for part := range strings.SplitSeq(text, ".") {
		if part != "" && strings.Trim(part, "0123456789") == "" {
			index, _ := strconv.Atoi(part)
			v = GetItem(v, index)
		} else {
			v = GetItem(v, part)
		}
	}
	return v
}

func absent(owner, key any) *Undefined {
	if u, ok := owner.(*Undefined); ok {
		if u.blank {
			return Missing(u.message)
		}
		return u
	}
	return missingMember(owner, key)
}

// field is item for a key that is text.
func field(v any, name string) (any, bool) {
	var raw any
	var ok bool
	switch content := peek(v).(type) {
	case *value.Map:
		raw, ok = content.Get(name)
	case value.View:
		raw, ok = content.Lookup(name)
	}
	if s, isShared := v.(*shared); isShared {
		s.noteDoubt(name)
	}
	if !ok || isScalar(raw) {
		return raw, ok
	}
	return exposeItem(v, name, raw), true
}

// item is Python's v[key] for a plain key.
func item(v, key any) (any, bool) {
	if name, ok := key.(string); ok {
		return field(v, name)
	}
	content := peek(v)
	if m, ok := content.(*value.Map); ok {
		raw, ok := m.GetKey(key)
		return exposeItem(v, key, raw), ok
	}
	i, isIndex := smallInt(key)
	size, sized := lengthOf(content)
	if i < 0 {
		i += size
	}
	if !isIndex || !sized || i < 0 || i >= size {
		return nil, false
	}
	switch content := content.(type) {
	case *value.List:
		return exposeItem(v, i, content.Items[i]), true
	case value.Tuple:
		return force(content[i]), true
	case Range:
		return content.at(i), true
	case value.Bytes:
		return int(content[i]), true
	case string:
		return content[byteOffset(content, i):byteOffset(content, i+1)], true
	}
	return nil, false
}

func exposeItem(container, key, raw any) any {
	if s, ok := container.(*shared); ok {
		raw = s.element(key, raw)
	}
	return force(raw)
}

// smallInt reads an int or a bool.
func smallInt(v any) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// byteOffset returns where character n of text begins, or its length.
func byteOffset(text string, n int) int {
	for offset := range text {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(text)
}

func lengthOf(content any) (int, bool) {
	switch content := content.(type) {
	case string:
		return utf8.RuneCountInString(content), true
	case *value.List:
		return len(content.Items), true
	case value.Tuple:
		return len(content), true
	case value.Bytes:
		return len(content), true
	case interface{ Len() int }:
		return content.Len(), true
	case value.View:
		return len(content.Names()), true
	}
	return 0, false
}

// Len is Python's len().
func Len(v any) (int, error) {
	v, err := need(force(v))
	if err != nil {
		return 0, err
	}
	if size, ok := lengthOf(peek(v)); ok {
		return size, nil
	}
	return 0, fmt.Errorf("object of type '%s' has no len()", value.TypeName(v))
}

// IsMapping reports whether v is a map, without opening it.
func IsMapping(v any) bool {
	switch peek(force(v)).(type) {
	case *value.Map, value.View:
		return true
	}
	return false
}

// IsList reports whether v is a list, a tuple or a range, without opening it.
func IsList(v any) bool {
	switch peek(force(v)).(type) {
	case *value.List, value.Tuple, Range:
		return true
	}
	return false
}

func keyNames(v any) []string {
	switch content := peek(v).(type) {
	case *value.Map:
		return content.Keys()
	case value.View:
		return content.Names()
	}
	return nil
}

// Iterate returns what a for loop over v yields: elements, keys or characters. The slice is to be read only.
// Elements of plain data are plain. Others may be deferred or an *Undefined.
func Iterate(v any) ([]any, error) {
	v, err := need(force(v))
	if err != nil {
		return nil, err
	}
	switch content := peek(v).(type) {
	case *value.List:
		for _, element := range content.Items {
			if !isScalar(element) {
				return forceAll(Open(v).(*value.List).Items), nil
			}
		}
		return content.Items, nil
	case value.Tuple:
		return forceAll(content), nil
	case *value.Map:
		return content.RawKeys(), nil
	case value.View:
		return value.Strings(content.Names()).Items, nil
	case Range:
		return Iterate(content.data())
	case string:
		return value.Strings(strings.Split(content, "")).Items, nil
	case value.Bytes:
		numbers := make([]any, len(content))
		for i := range numbers {
			numbers[i] = int(content[i])
		}
		return numbers, nil
	}
	return nil, fmt.Errorf("'%s' object is not iterable", value.TypeName(v))
}

func forceAll(items []any) []any {
	forced := make([]any, len(items))
	for i, element := range items {
		forced[i] = force(element)
	}
	return forced
}
