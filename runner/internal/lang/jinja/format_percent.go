package jinja

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

// percent is the state of one use of the % operator.
type percent struct {
	rest    string
	operand any
	unused  []any
}

// Percent is Python's format % operand.
func Percent(format string, operand any) (string, error) {
	p := percent{rest: format, operand: operand, unused: []any{operand}}
	if tuple, ok := peek(operand).(value.Tuple); ok {
		p.unused = tuple
	}
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(p.rest, "%")
		out.WriteString(literal)
		if !found {
			break
		}
		p.rest = rest
		text, err := p.conversion()
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	if _, isList := peek(operand).(*value.List); len(p.unused) > 0 && !IsMapping(operand) && !isList {
		return "", errors.New("not all arguments converted during string formatting")
	}
	return out.String(), nil
}

func (p *percent) take(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

func (p *percent) next() (any, error) {
	if len(p.unused) == 0 {
		return nil, errors.New("not enough arguments for format string")
	}
	v := p.unused[0]
	p.unused = p.unused[1:]
	return Plain(v)
}

func (p *percent) conversion() (string, error) {
	if p.take("%") {
		return "%", nil
	}
	if p.take("(") {
		if err := p.key(); err != nil {
			return "", err
		}
	}
	spec, err := p.spec()
	if err != nil {
		return "", err
	}
	v, err := p.next()
	if err != nil {
		return "", err
	}
	return convert(spec, v)
}

func (p *percent) key() error {
	name, rest, closed := strings.Cut(p.rest, ")")
	v, ok := field(p.operand, name)
	switch {
	case firstUndefined(p.operand) != nil:
		return firstUndefined(p.operand)
	case !IsMapping(p.operand):
		return errors.New("format requires a mapping")
	case !closed:
		return errors.New("incomplete format key")
	case !ok:
		return fmt.Errorf("the format names the missing key %s", value.Repr(name))
	}
	p.rest, p.unused = rest, []any{v}
	return nil
}

func (p *percent) spec() (s formatSpec, err error) {
	afterFlags := strings.TrimLeft(p.rest, "-+ #0")
	flags := p.rest[:len(p.rest)-len(afterFlags)]
	s, p.rest = formatSpec{align: '>', precision: -1, alternate: strings.Contains(flags, "#")}, afterFlags
	s.width, err = p.number()
	if err == nil && p.take(".") {
		s.precision, err = p.number()
		s.precision = min(max(s.precision, 0), MaxItems)
	}
	if _ = p.take("h") || p.take("l") || p.take("L"); err == nil && p.rest == "" {
		err = errors.New("incomplete format")
	}
	if err != nil {
		return s, err
	}
	s.verb, p.rest = p.rest[0], p.rest[1:]
	if strings.Contains(flags, "-") || s.width < 0 {
		s.align, s.width = '<', max(s.width, -s.width)
	} else if strings.Contains(flags, "0") && strings.IndexByte("srac", s.verb) < 0 {
		s.align, s.fill = '=', "0"
	}
	if strings.Contains(flags, "+") {
		s.sign = "+"
	} else if strings.Contains(flags, " ") {
		s.sign = " "
	}
	return s, nil
}

func (p *percent) number() (int, error) {
	if p.take("*") {
		v, err := p.next()
		n, ok := smallInt(v)
		if err == nil && !ok {
			err = errors.New("* wants int")
		}
		return n, err
	}
	rest := strings.TrimLeft(p.rest, decimalDigits)
	n, _ := strconv.Atoi(p.rest[:len(p.rest)-len(rest)]) // none is zero, and too many is the largest
	p.rest = rest
	return n, nil
}

func convert(s formatSpec, v any) (string, error) {
	switch s.verb {
	case 's', 'r', 'a':
		return s.text(show(s.verb, v))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if f, ok := Float(v); ok {
			return s.float(f)
		}
	case 'd', 'i', 'u', 'o', 'x', 'X', 'c':
		if f, ok := v.(float64); ok && strings.IndexByte("diu", s.verb) >= 0 {
			v, _ = truncate(f)
		} else if text, ok := v.(string); ok && s.verb == 'c' && utf8.RuneCountInString(text) == 1 {
			return s.pad(text, 'r')
		}
		if n, ok := BigInt(v); ok {
			return s.integer(n)
		}
	default:
		return "", fmt.Errorf("unsupported format character '%c'", s.verb)
	}
	return "", fmt.Errorf("%%%c format: a number is required, not %s", s.verb, value.TypeName(v))
}

// show is str(), repr() or ascii(), by its letter.
func show(conversion byte, v any) string {
	switch conversion {
	case 's':
		return value.Str(v)
	case 'r':
		return value.Repr(v)
	}
	var out strings.Builder
	for _, r := range value.Repr(v) {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
		} else {
			out.WriteString(value.EscapeRune(r))
		}
	}
	return out.String()
}
