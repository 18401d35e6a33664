package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
)

// formatSpec is how one value is laid out, for both str.format and the % operator.
type formatSpec struct {
	fill, sign, grouping string
	// align is '<', '>', '^', '=' or 0.
	align                     byte
	alternate, noNegativeZero bool
	width                     int
	// precision is -1 if none was given.
	precision int
	verb      byte
}

var specPattern = once.Regexp(`(?s)^(?:(.)?([<>=^]))?([-+ ])?(z)?(#)?(0)?(\d{0,9})([,_])?(?:\.(\d{1,6}))?([a-zA-Z%])?$`)

func parseSpec(text string, numeric bool) (formatSpec, error) {
	m := specPattern().FindStringSubmatch(text)
	if m == nil {
		return formatSpec{}, fmt.Errorf("invalid format specifier %s", value.Repr(text))
	}
	s := formatSpec{fill: m[1], sign: m[3], noNegativeZero: m[4] != "", alternate: m[5] != "", grouping: m[8], precision: -1}
	s.align, s.verb = (m[2] + "\x00")[0], (m[10] + "\x00")[0]
	s.width, _ = strconv.Atoi(m[7])
	if m[9] != "" {
		s.precision, _ = strconv.Atoi(m[9])
	}
	if m[6] != "" && s.fill == "" {
		s.fill = "0"
		if s.align == 0 && numeric {
			s.align = '='
		}
	}
	return s, nil
}

// formatValue is Python's format() of plain data.
func formatValue(v any, spec string) (string, error) {
	if spec == "" {
		return value.Str(v), nil
	}
	if t, aware, ok := moment(v); ok {
		return Strftime(spec, t, aware), nil
	}
	s, err := parseSpec(spec, isNumber(v))
	if err != nil {
		return "", err
	}
	text, isText := v.(string)
	n, isInteger := BigInt(v)
	switch f, isNumber := Float(v); {
	case isText && (s.sign != "" || s.alternate || s.grouping != "" || s.align == '='):
		return "", errors.New("a string's format specifier takes no sign, '#', '=' or grouping")
	case isText && (s.verb == 0 || s.verb == 's'):
		return s.text(text)
	case isInteger && strings.IndexByte("\x00bcdnoxX", s.verb) >= 0:
		if s.precision >= 0 {
			return "", errors.New("precision not allowed in integer format specifier")
		}
		return s.integer(n)
	case isNumber && strings.IndexByte("\x00eEfFgGn%", s.verb) >= 0:
		return s.float(f)
	}
	return "", fmt.Errorf("unknown format code %s for object of type '%s'", value.Repr(spec), value.TypeName(v))
}

func (s formatSpec) pad(text string, usual byte) (string, error) {
	switch s.align {
	case '<':
		usual = 'l'
	case '>', '=':
		usual = 'r'
	case '^':
		usual = '^'
	}
	return pad(text, s.width, cmp.Or(s.fill, " "), usual)
}

func (s formatSpec) text(text string) (string, error) {
	if s.precision >= 0 {
		text = text[:byteOffset(text, s.precision)]
	}
	return s.pad(text, 'l')
}

// integer takes a precision, which only % allows, as the least number of digits.
func (s formatSpec) integer(n *big.Int) (string, error) {
	if s.verb == 'c' {
		if n.Sign() < 0 || n.Cmp(big.NewInt(unicode.MaxRune)) > 0 {
			return "", errors.New("%c arg not in range(0x110000)")
		}
		return s.pad(string(rune(n.Int64())), 'r')
	}
	base, groupSize, prefix := 10, 3, ""
	if at := strings.IndexByte("boxX", s.verb); at >= 0 {
		base, groupSize = [...]int{2, 8, 16, 16}[at], 4
		if s.alternate {
			prefix = "0" + string(s.verb)
		}
	}
	digits, err := pad(new(big.Int).Abs(n).Text(base), s.precision, "0", 'r')
	if err != nil {
		return "", err
	} else if s.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return s.number(n.Sign() < 0, prefix, digits, "", groupSize)
}

func (s formatSpec) float(f float64) (string, error) {
	text := s.magnitude(math.Abs(f))
	if s.verb == 'E' || s.verb == 'F' || s.verb == 'G' {
		text = strings.ToUpper(text)
	}
	rest := strings.TrimLeft(text, decimalDigits)
	negative := math.Signbit(f) && !math.IsNaN(f) && (!s.noNegativeZero || strings.Trim(text, "0.e+%") != "")
	return s.number(negative, "", text[:len(text)-len(rest)], rest, 3)
}

func (s formatSpec) magnitude(f float64) string {
	precision, suffix := s.precision, ""
	if precision < 0 {
		precision = 6
	}
	if s.verb == '%' {
		f, suffix = f*100, "%"
	}
	var text string
	switch verb := s.verb | 0x20; {
	case math.IsInf(f, 0) || math.IsNaN(f) || s.verb == 0 && s.precision < 0:
		return value.FormatFloat(f) + suffix
	case verb == 'e':
		text = strconv.FormatFloat(f, 'e', precision, 64)
	case verb == 'f' || verb == '%':
		text = strconv.FormatFloat(f, 'f', precision, 64)
	default:
		text = s.general(f, max(precision, 1))
	}
	if mantissa, _, _ := strings.Cut(text, "e"); s.alternate && !strings.Contains(text, ".") {
		text = mantissa + "." + text[len(mantissa):]
	}
	return text + suffix
}

// general is the verb g, and the lack of a verb, which keeps one digit after the point.
func (s formatSpec) general(f float64, digits int) string {
	text := strconv.FormatFloat(f, 'e', digits-1, 64)
	exponent, _ := strconv.Atoi(text[strings.IndexByte(text, 'e')+1:])
	fixed := -4 <= exponent && exponent < digits && (s.verb != 0 || exponent < digits-1)
	if fixed {
		text = strconv.FormatFloat(f, 'f', digits-1-exponent, 64)
	}
	if mantissa, _, _ := strings.Cut(text, "e"); !s.alternate && strings.Contains(mantissa, ".") {
		text = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + text[len(mantissa):]
	}
	if s.verb == 0 && !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func (s formatSpec) number(negative bool, prefix, whole, rest string, groupSize int) (string, error) {
	if negative {
		prefix = "-" + prefix
	} else if s.sign != "-" {
		prefix = s.sign + prefix
	}
	if s.grouping != "" && whole != "" {
		least := 0
		if s.align == '=' && s.fill == "0" {
			least = min(s.width-len(prefix)-len(rest), MaxItems)
		}
		whole = groupDigits(whole, s.grouping[0], groupSize, least)
	}
	if s.align != '=' {
		return s.pad(prefix+whole+rest, 'r')
	}
	s.width -= len(prefix)
	text, err := s.pad(whole+rest, 'r')
	return prefix + text, err
}

// groupDigits puts separators between groups, and adds zeros until the result is least characters long.
func groupDigits(digits string, separator byte, size, least int) string {
	count := len(digits)
	for count+(count-1)/size < least {
		count++
	}
	var out []byte
	for i, digit := range []byte(strings.Repeat("0", count-len(digits)) + digits) {
		if i > 0 && (count-i)%size == 0 {
			out = append(out, separator)
		}
		out = append(out, digit)
	}
	return string(out)
}
