package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printer is a value of another package that prints itself as Python would.
type Printer interface {
	Str() string
	Repr() string
}

// Str is Python's str().
func Str(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case *Template:
		return v.Text
	case Unsafe:
		return Str(v.Value)
	case Date:
		return v.Time.Format("2006-01-02")
	case DateTime:
		return v.ISO(" ")
	case Printer:
		return v.Str()
	}
	return Repr(v)
}

// AsText is Str, except that bytes are read as text.
func AsText(v any) string {
	if data, ok := v.(Bytes); ok {
		return string(data)
	}
	return Str(v)
}

// Repr is Python's repr().
func Repr(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case *big.Int:
		return v.String()
	case float64:
		return FormatFloat(v)
	case string:
		return quote(v, false)
	case *Template:
		return quote(v.Text, false)
	case Unsafe:
		return Repr(v.Value)
	case Bytes:
		return "b" + quote(string(v), true)
	case *List:
		return "[" + reprItems(v.Items) + "]"
	case Tuple:
		if len(v) == 1 {
			return "(" + Repr(v[0]) + ",)"
		}
		return "(" + reprItems(v) + ")"
	case *Map:
		parts := make([]string, 0, v.Len())
		for key, item := range v.All() {
			parts = append(parts, Repr(key)+": "+Repr(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Date:
		return fmt.Sprintf("datetime.date(%d, %d, %d)", v.Time.Year(), v.Time.Month(), v.Time.Day())
	case DateTime:
		return v.repr()
	case Printer:
		return v.Repr()
	}
	return "<" + TypeName(v) + ">"
}

func reprItems(items []any) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = Repr(item)
	}
	return strings.Join(parts, ", ")
}

// FormatFloat prints the shortest text that reads back as f, in Python's notation.
func FormatFloat(f float64) string {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func quote(s string, asBytes bool) string {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	var out strings.Builder
	out.WriteRune(mark)
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if asBytes {
			r, size = rune(s[0]), 1
		} else if r == utf8.RuneError && size == 1 {
			r = 0xdc00 + rune(s[0]) // how Python carries a byte that is not UTF-8
		}
		s = s[size:]
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case unicode.IsPrint(r) && (!asBytes || r < 0x7f):
			out.WriteRune(r)
		default:
			out.WriteString(EscapeRune(r))
		}
	}
	out.WriteRune(mark)
	return out.String()
}

// EscapeRune writes a character as Python's source code would: \xe9, \u20ac or \U0001f600.
func EscapeRune(r rune) string {
	switch {
	case r < 0x100:
		return fmt.Sprintf(`\x%02x`, r)
	case r < 0x10000:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// ISO is Python's isoformat(), with sep between the day and the time.
func (d DateTime) ISO(sep string) string {
	text := d.Time.Format("2006-01-02") + sep + d.Time.Format("15:04:05")
	if micro := d.Time.Nanosecond() / 1000; micro != 0 {
		text += fmt.Sprintf(".%06d", micro)
	}
	if d.Aware {
		text += d.Time.Format("-07:00")
	}
	return text
}

func (d DateTime) repr() string {
	t := d.Time
	text := fmt.Sprintf("datetime.datetime(%d, %d, %d, %d, %d", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute())
	if micro := t.Nanosecond() / 1000; micro != 0 {
		text += fmt.Sprintf(", %d, %d", t.Second(), micro)
	} else if t.Second() != 0 {
		text += fmt.Sprintf(", %d", t.Second())
	}
	switch _, offset := t.Zone(); {
	case !d.Aware:
	case offset == 0:
		text += ", tzinfo=datetime.timezone.utc"
	case offset > 0:
		text += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(seconds=%d))", offset)
	default:
		text += fmt.Sprintf(", tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=%d))", offset+86400)
	}
	return text + ")"
}

// TypeName is the name of v's Python type.
func TypeName(v any) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, *Template, *Vault:
		return "str"
	case Unsafe:
		return TypeName(v.Value)
	case Bytes:
		return "bytes"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case *Map, View:
		return "dict"
	case Date:
		return "date"
	case DateTime:
		return "datetime"
	case interface{ TypeName() string }:
		return v.TypeName()
	}
	return fmt.Sprintf("%T", v)
}
