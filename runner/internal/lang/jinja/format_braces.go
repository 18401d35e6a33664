package jinja

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

type braceFormatter struct {
	args     []any
	keywords *value.Map
	// automatic counts the {} so far. It is -1 once a field has a number.
	automatic int
}

// Format is Python's str.format.
func Format(format string, args []any, keywords *value.Map) (string, error) {
	return (&braceFormatter{args: args, keywords: keywords}).format(format, 0)
}

func (f *braceFormatter) format(format string, depth int) (string, error) {
	var out strings.Builder
	for {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			return out.String() + format, nil
		}
		out.WriteString(format[:at])
		format = format[at:]
		if len(format) > 1 && format[1] == format[0] {
			out.WriteByte(format[0])
			format = format[2:]
			continue
		}
		end := closingBrace(format)
		if end <= 0 || depth > 1 {
			return "", fmt.Errorf("single '%c' encountered in format string", format[0])
		}
		text, err := f.field(format[1:end], depth)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		format = format[end+1:]
	}
}

func closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			open--
			if open <= 0 {
				return i
			}
		}
	}
	return -1
}

func (f *braceFormatter) field(field string, depth int) (string, error) {
	v, rest, err := f.lookUp(field)
	if err == nil {
		v, err = Plain(v)
	}
	if err != nil {
		return "", err
	}
	conversion, spec, _ := strings.Cut(rest, ":")
	if conversion == "!s" || conversion == "!r" || conversion == "!a" {
		v = show(conversion[1], v)
	} else if conversion != "" {
		return "", fmt.Errorf("invalid format field %s", value.Repr(field))
	}
	spec, err = f.format(spec, depth+1)
	if err != nil {
		return "", err
	}
	return formatValue(v, spec)
}

// lookUp follows a field's name, attributes and indexes, and returns what comes after them.
func (f *braceFormatter) lookUp(field string) (v any, rest string, err error) {
	cutName := func(text string) (string, string) {
		end := strings.IndexAny(text+":", ".[!:")
		return text[:end], text[end:]
	}
	name, rest := cutName(field)
	for v, err = f.argument(name); err == nil && strings.IndexAny(rest, ".[") == 0; {
		if rest[0] == '.' {
			name, rest = cutName(rest[1:])
			v = GetAttr(v, name)
			continue
		}
		name, rest, _ = strings.Cut(rest[1:], "]")
		if index, err := strconv.ParseUint(name, 10, 62); err == nil {
			v = GetItem(v, int(index))
		} else {
			v = GetItem(v, name)
		}
	}
	return v, rest, err
}

func (f *braceFormatter) argument(name string) (any, error) {
	index, err := strconv.Atoi(name)
	switch {
	case name == "" && f.automatic >= 0:
		index = f.automatic
		f.automatic++
	case name == "" || err == nil && f.automatic > 0:
		return nil, errors.New("cannot switch between automatic and manual field numbering")
	case err == nil:
		f.automatic = -1
	default:
		if v, ok := f.keywords.Get(name); ok {
			return v, nil
		}
		return nil, fmt.Errorf("the format names the missing field %s", value.Repr(name))
	}
	if index < 0 || index >= len(f.args) {
		return nil, fmt.Errorf("replacement index %d out of range for positional args", index)
	}
	return f.args[index], nil
}
