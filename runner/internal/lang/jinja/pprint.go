package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

const prettyWidth = 80

// prettyPrint is Python's pprint.pformat. The text starts at column indent, and reserved columns must stay free after it.
func prettyPrint(v any, indent, reserved int, top bool) string {
	if top {
		v = withSortedKeys(v)
	}
	line := value.Repr(v)
	if utf8.RuneCountInString(line) <= prettyWidth-indent-reserved {
		return line
	}
	switch v := v.(type) {
	case string:
		return prettyText(v, indent, reserved, top)
	case *value.List:
		return prettyBlock("[", "]", len(v.Items), indent, reserved, func(i, reserved int) string { return prettyPrint(v.Items[i], indent+1, reserved, false) })
	case value.Tuple:
		closing := ")"
		if len(v) == 1 {
			closing = ",)"
		}
		return prettyBlock("(", closing, len(v), indent, reserved, func(i, reserved int) string { return prettyPrint(v[i], indent+1, reserved, false) })
	case *value.Map:
		return prettyBlock("{", "}", v.Len(), indent, reserved, func(i, reserved int) string {
			key, element := v.Entry(i)
			label := value.Repr(key) + ": "
			return label + prettyPrint(element, indent+1+utf8.RuneCountInString(label), reserved, false)
		})
	}
	return line
}

func prettyBlock(opening, closing string, count, indent, reserved int, element func(i, reserved int) string) string {
	lines := make([]string, count)
	for i := range lines {
		if i == count-1 {
			lines[i] = element(i, reserved+len(closing))
		} else {
			lines[i] = element(i, 1)
		}
	}
	return opening + strings.Join(lines, ",\n"+strings.Repeat(" ", indent+1)) + closing
}

// prettyText splits a long string into adjacent literals, after line ends and between words.
func prettyText(text string, indent, reserved int, top bool) string {
	if top {
		indent, reserved = indent+1, reserved+1
	}
	var literals []string
	for _, line := range value.SplitLines(text, true) {
		for current := ""; line != ""; {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, func(r rune) bool { return !isSpace(r) }), isSpace)
			word, room := line[:len(line)-len(rest)], prettyWidth-indent
			line, text = rest, text[len(word):]
			if text == "" {
				room -= reserved
			}
			if current != "" && utf8.RuneCountInString(value.Repr(current+word)) > room {
				literals, current = append(literals, value.Repr(current)), ""
			}
			current += word
			if line == "" {
				literals = append(literals, value.Repr(current))
			}
		}
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", indent))
	switch {
	case literals == nil:
		return "''"
	case top && len(literals) > 1:
		return "(" + joined + ")"
	}
	return joined
}

func withSortedKeys(v any) any {
	if items, ok := value.Items(v); ok {
		items = slices.Clone(items)
		for i, element := range items {
			items[i] = withSortedKeys(element)
		}
		if is[value.Tuple](v) {
			return value.Tuple(items)
		}
		return value.NewList(items...)
	}
	m, ok := v.(*value.Map)
	if !ok {
		return v
	}
	keys := m.RawKeys()
	slices.SortStableFunc(keys, func(a, b any) int {
		if order, err := Compare(a, b); err == nil {
			return order
		}
		return strings.Compare(value.TypeName(a), value.TypeName(b))
	})
	ordered := value.NewMap()
	for _, key := range keys {
		element, _ := m.GetKey(key)
		ordered.SetKey(key, withSortedKeys(element))
	}
	return ordered
}
