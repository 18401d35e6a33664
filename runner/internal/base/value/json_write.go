package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONOptions are those of Python's json.dumps. The zero value gives one line, in the map's order, with raw Unicode.
type JSONOptions struct {
	// Pretty puts each element on its own line, with Indent for each level.
	Pretty   bool
	Indent   string
	SortKeys bool
	ASCII    bool
	// ItemSep and KeySep default to Python's.
	ItemSep, KeySep string
}

// JSON writes v as Python's json.dumps does. What JSON lacks is written as its text.
func JSON(v any, options JSONOptions) string {
	options.KeySep = cmp.Or(options.KeySep, ": ")
	if options.ItemSep == "" {
		options.ItemSep = ", "
		if options.Pretty {
			options.ItemSep = ","
		}
	}
	w := jsonWriter{JSONOptions: options}
	w.value(v, 0)
	return w.String()
}

type jsonWriter struct {
	strings.Builder
	JSONOptions
}

func (w *jsonWriter) value(v any, depth int) {
	switch v := v.(type) {
	case nil, bool, int, *big.Int, float64:
		w.WriteString(jsonScalar(v))
	case Unsafe:
		w.value(v.Value, depth)
	case *Vault:
		w.value(NewMap("__ansible_vault", v.Ciphertext), depth)
	case Bytes:
		w.text(string(v))
	case DateTime:
		w.text(v.ISO("T"))
	case *List:
		w.value(Tuple(v.Items), depth)
	case Tuple:
		w.container("[]", len(v), depth, func(i int) { w.value(v[i], depth+1) })
	case *Map:
		w.object(v, depth)
	default:
		w.text(Str(v))
	}
}

func jsonScalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool:
		return fmt.Sprint(v)
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		} else if math.IsInf(v, 0) {
			return strings.Replace(FormatFloat(v), "inf", "Infinity", 1)
		}
	}
	return Str(v)
}

func (w *jsonWriter) object(m *Map, depth int) {
	var entries []entry
	if m != nil {
		entries = m.entries
	}
	if w.SortKeys {
		entries = slices.Clone(entries)
		slices.SortStableFunc(entries, func(a, b entry) int {
			if x, y := ExactNumber(a.key), ExactNumber(b.key); x != nil && y != nil {
				return x.Cmp(y)
			}
			return strings.Compare(Str(a.key), Str(b.key))
		})
	}
	w.container("{}", len(entries), depth, func(i int) {
		w.text(jsonScalar(entries[i].key))
		w.WriteString(w.KeySep)
		w.value(entries[i].value, depth+1)
	})
}

func (w *jsonWriter) container(brackets string, count, depth int, element func(i int)) {
	w.WriteByte(brackets[0])
	for i := range count {
		if i > 0 {
			w.WriteString(w.ItemSep)
		}
		w.newline(depth + 1)
		element(i)
	}
	if count > 0 {
		w.newline(depth)
	}
	w.WriteByte(brackets[1])
}

func (w *jsonWriter) newline(depth int) {
	if w.Pretty {
		w.WriteByte('\n')
		for range depth {
			w.WriteString(w.Indent)
		}
	}
}

func (w *jsonWriter) text(s string) {
	w.WriteByte('"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch short := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(w, `\udc%02x`, s[0])
		case short >= 0:
			w.WriteByte('\\')
			w.WriteByte(`"\nrtbf`[short])
		case r >= ' ' && (r < 0x7f || !w.ASCII):
			w.WriteString(s[:size])
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(w, `\u%04x`, unit)
			}
		}
		s = s[size:]
	}
	w.WriteByte('"')
}
