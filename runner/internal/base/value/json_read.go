package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hoist/runner/internal/base/diag"
)

// MaxDepth bounds the nesting of any parsed or received value.
const MaxDepth = 500

// ParseJSON reads one JSON document as plain data, keeping the order of keys, the size of integers,
// and bytes that are not UTF-8.
func ParseJSON(text string) (any, error) { return (&jsonReader{text: text}).document() }

// ParsePythonJSON is ParseJSON with what Python's json.loads adds: NaN and Infinity, and unless strict,
// control characters inside strings.
func ParsePythonJSON(text string, strict bool) (any, error) {
	return (&jsonReader{text: text, nonFinite: true, controls: !strict}).document()
}

type jsonReader struct {
	text                string
	at                  int
	nonFinite, controls bool
}

func (r *jsonReader) document() (any, error) {
	v, err := r.value(0)
	r.skipSpace()
	if err == nil && r.at < len(r.text) {
		return nil, r.fail("more text follows the JSON value")
	}
	return v, err
}

func (r *jsonReader) fail(problem string) error {
	if r.at >= len(r.text) {
		problem = "the JSON text ends too early"
	}
	pos := diag.PosAt(r.text, r.at, "")
	return fmt.Errorf("%s at line %d, column %d", problem, pos.Line, pos.Col)
}

func (r *jsonReader) skip(characters string) (moved bool) {
	for ; r.at < len(r.text) && strings.IndexByte(characters, r.text[r.at]) >= 0; r.at++ {
		moved = true
	}
	return moved
}

func (r *jsonReader) skipSpace() { r.skip(" \t\r\n") }

func (r *jsonReader) take(word string) bool {
	found := strings.HasPrefix(r.text[r.at:], word)
	if found {
		r.at += len(word)
	}
	return found
}

func (r *jsonReader) token(word string) bool {
	r.skipSpace()
	return r.take(word)
}

func (r *jsonReader) value(depth int) (any, error) {
	switch {
	case depth > MaxDepth:
		return nil, fmt.Errorf("the JSON is nested more than %d levels deep", MaxDepth)
	case r.token(`"`):
		return r.quoted()
	case r.take("["):
		return r.container("]", depth)
	case r.take("{"):
		return r.container("}", depth)
	case r.take("null"):
		return nil, nil
	case r.take("true"):
		return true, nil
	case r.take("false"):
		return false, nil
	case r.nonFinite && r.take("NaN"):
		return math.NaN(), nil
	case r.nonFinite && r.take("Infinity"):
		return math.Inf(1), nil
	case r.nonFinite && r.take("-Infinity"):
		return math.Inf(-1), nil
	}
	return r.number()
}

func (r *jsonReader) container(end string, depth int) (any, error) {
	var items []any
	for !r.token(end) {
		if len(items) > 0 && !r.take(",") {
			return nil, r.fail("JSON needs ',' or '" + end + "'")
		}
		if end == "}" {
			key, err := r.key()
			if err != nil {
				return nil, err
			}
			items = append(items, key)
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if end == "}" {
		return NewMap(items...), nil
	}
	return NewList(items...), nil
}

func (r *jsonReader) key() (any, error) {
	if !r.token(`"`) {
		return nil, r.fail("JSON needs a key in double quotes")
	}
	key, err := r.quoted()
	if err == nil && !r.token(":") {
		err = r.fail("JSON needs ':'")
	}
	return key, err
}

func (r *jsonReader) number() (any, error) {
	const digits = "0123456789"
	start := r.at
	r.take("-")
	valid := r.take("0") || r.skip(digits)
	if valid && r.take(".") {
		valid = r.skip(digits)
	}
	if valid && (r.take("e") || r.take("E")) {
		_ = r.take("+") || r.take("-")
		valid = r.skip(digits)
	}
	if !valid {
		return nil, r.fail("JSON needs a value")
	}
	return parseNumber(r.text[start:r.at]), nil
}

// quoted reads a string, after its opening quote.
func (r *jsonReader) quoted() (any, error) {
	var out []byte
	for start := r.at; r.at < len(r.text); {
		switch b := r.text[r.at]; {
		case b == '"':
			r.at++
			return string(out) + r.text[start:r.at-1], nil
		case b == '\\':
			var ok bool
			out, ok = r.escape(append(out, r.text[start:r.at]...))
			if !ok {
				return nil, r.fail("a JSON string has a bad escape")
			}
			start = r.at
		case b < ' ' && !r.controls:
			return nil, r.fail("a JSON string has a control character")
		default:
			r.at++
		}
	}
	return nil, r.fail("")
}

func (r *jsonReader) escape(out []byte) ([]byte, bool) {
	unit, isUnit := r.codeUnit()
	if !isUnit {
		r.at++
		short := strings.IndexAny(`"\/nrtbf`, r.text[r.at:min(r.at+1, len(r.text))])
		if short < 0 {
			return nil, false
		}
		r.at++
		return append(out, "\"\\/\n\r\t\b\f"[short]), true
	}
	if 0xdc80 <= unit && unit <= 0xdcff { // Python's stand-in for a byte that is not UTF-8
		return append(out, byte(unit)), true
	}
	if utf16.IsSurrogate(unit) {
		ahead := *r
		low, _ := ahead.codeUnit()
		unit = utf16.DecodeRune(unit, low)
		if unit != utf8.RuneError {
			r.at = ahead.at
		}
	}
	return utf8.AppendRune(out, unit), true
}

// codeUnit reads \uXXXX, if that is next.
func (r *jsonReader) codeUnit() (rune, bool) {
	const size = len(`\uXXXX`)
	rest := r.text[r.at:]
	if len(rest) < size || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(rest[2:size], 16, 16)
	if err == nil {
		r.at += size
	}
	return rune(unit), err == nil
}

func parseNumber(text string) any {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if n, ok := new(big.Int).SetString(text, 10); ok {
		return n
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range is infinity, as in Python
	return f
}
