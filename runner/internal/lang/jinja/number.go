package jinja

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

// BigInt reads an int, a bool or a *big.Int. The result is to be read only.
func BigInt(v any) (*big.Int, bool) {
	if n, ok := smallInt(v); ok {
		return big.NewInt(int64(n)), true
	}
	n, ok := v.(*big.Int)
	return n, ok
}

// Float reads any number as a float.
func Float(v any) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case *big.Int:
		f, _ := new(big.Float).SetInt(v).Float64()
		return f, true
	}
	n, ok := smallInt(v)
	return float64(n), ok
}

// ToFloat is Python's float() of plain data.
func ToFloat(v any) (float64, error) {
	if f, ok := Float(v); ok {
		return f, nil
	}
	text, ok := textOrBytes(v)
	if !ok {
		return 0, fmt.Errorf("float() argument must be a string or a real number, not '%s'", value.TypeName(v))
	}
	digits, ok := withoutUnderscores(strings.TrimFunc(text, isSpace), "0123456789")
	if strings.EqualFold(digits, "-nan") || strings.EqualFold(digits, "+nan") {
		return math.NaN(), nil
	}
	f, err := strconv.ParseFloat(digits, 64)
	if !ok || strings.ContainsAny(digits, "xX") || err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("could not convert string to float: %s", value.Repr(v))
	}
	return f, nil
}

// ToInt is Python's int() of plain data. The base applies to text; 0 reads it from the prefix.
func ToInt(v any, base int) (any, error) {
	if n, ok := BigInt(v); ok {
		return value.Integer(n), nil
	}
	if f, ok := v.(float64); ok {
		return truncate(f)
	}
	text, ok := textOrBytes(v)
	if !ok {
		return nil, fmt.Errorf("int() argument must be a string or a real number, not '%s'", value.TypeName(v))
	}
	if n, ok := parseInteger(strings.TrimFunc(text, isSpace), base); ok {
		return n, nil
	}
	return nil, fmt.Errorf("invalid literal for int() with base %d: %s", base, value.Repr(v))
}

func truncate(f float64) (any, error) {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, fmt.Errorf("cannot convert float %s to integer", value.FormatFloat(f))
	case math.Abs(f) < 1<<62:
		return int(f), nil
	}
	n, _ := big.NewFloat(f).Int(nil)
	return value.Integer(n), nil
}

func parseInteger(text string, base int) (any, bool) {
	if base == 10 {
		if n, err := strconv.Atoi(text); err == nil {
			return n, true
		}
	}
	sign, digits := "", strings.ToLower(text)
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		sign, digits = digits[:1], digits[1:]
	}
	for prefix, prefixBase := range map[string]int{"0x": 16, "0o": 8, "0b": 2} {
		if rest, ok := strings.CutPrefix(digits, prefix); ok && (base == 0 || base == prefixBase) {
			digits, base = strings.TrimPrefix(rest, "_"), prefixBase
			break
		}
	}
	if base == 0 && (!strings.HasPrefix(digits, "0") || strings.Trim(digits, "0_") == "") {
		base = 10
	}
	digits, ok := withoutUnderscores(digits, "0123456789abcdefghijklmnopqrstuvwxyz")
	if !ok || base < 2 || base > 36 || strings.ContainsAny(digits, "+-") {
		return nil, false
	}
	if n, ok := new(big.Int).SetString(sign+digits, base); ok {
		return value.Integer(n), true
	}
	return nil, false
}

// withoutUnderscores removes the underscores from a number, each of which must stand between two digits.
func withoutUnderscores(text, digits string) (string, bool) {
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 || strings.IndexByte(digits, text[i-1]) < 0 || strings.IndexByte(digits, text[i+1]) < 0) {
			return text, false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

func textOrBytes(v any) (string, bool) {
	if b, ok := v.(value.Bytes); ok {
		return string(b), true
	}
	text, ok := v.(string)
	return text, ok
}

// isSpace is Python's str.isspace for one character.
func isSpace(r rune) bool {
	return r == ' ' || '\t' <= r && r <= '\r' || 0x1c <= r && r <= 0x1f ||
		r > 0x7f && (0x2000 <= r && r <= 0x200a || strings.ContainsRune("\u0085\u00a0\u1680\u2028\u2029\u202f\u205f\u3000", r))
}
