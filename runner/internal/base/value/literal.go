package value

import (
	"math/big"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
)

// ParseLiteral is Python's ast.literal_eval, for numbers, strings, True, False, None, lists, tuples and dicts.
func ParseLiteral(text string) (any, bool) { return (&literalParser{rest: text}).all() }

// ParseLooseLiteral is ParseLiteral that also reads JSON's true, false and null.
func ParseLooseLiteral(text string) (any, bool) {
	return (&literalParser{rest: text, loose: true}).all()
}

func (p *literalParser) all() (any, bool) {
	items, comma, ok := p.sequence("", 0)
	switch {
	case !ok || len(items) == 0:
		return nil, false
	case comma:
		return Tuple(items), true
	}
	return items[0], true
}

type literalParser struct {
	rest  string
	loose bool
}

func (p *literalParser) take(mark string) bool {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	if mark == "" {
		return p.rest == "" || p.rest[0] == '#' && !strings.Contains(p.rest, "\n")
	}
	var found bool
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

// sequence reads items up to end. Inside braces, keys and values alternate.
func (p *literalParser) sequence(end string, depth int) (items []any, comma, ok bool) {
	for !p.take(end) {
		if len(items) > 0 && !comma {
			return nil, false, false
		}
		item, ok := p.item(depth)
		items = append(items, item)
		if ok && end == "}" {
			ok = p.take(":")
			if ok {
				item, ok = p.item(depth)
				items = append(items, item)
			}
		}
		if !ok {
			return nil, false, false
		}
		comma = p.take(",")
	}
	return items, comma || len(items) > 1, true
}

var literalWord = once.Regexp(`^[-+]?(?:[\d_]*\.?[\d_]*\d\.?[eE][-+]\d+|[\w.]+)`)

func (p *literalParser) item(depth int) (any, bool) {
	switch {
	case depth > MaxDepth || p.take(""):
		return nil, false
	case p.take("["):
		items, _, ok := p.sequence("]", depth+1)
		return NewList(items...), ok
	case p.take("{"):
		items, _, ok := p.sequence("}", depth+1)
		return NewMap(items...), ok
	case p.take("("):
		items, comma, ok := p.sequence(")", depth+1)
		if len(items) == 1 && !comma {
			return items[0], ok
		}
		return Tuple(items), ok
	case strings.IndexAny(strings.TrimPrefix(p.rest, "u"), `'"`) == 0:
		return p.quoted()
	}
	word := literalWord().FindString(p.rest)
	p.rest = p.rest[len(word):]
	switch word {
	case "True", "False":
		return word == "True", true
	case "None":
		return nil, true
	case "true", "false":
		return word == "true", p.loose
	case "null":
		return nil, p.loose
	}
	return literalNumber(word)
}

func literalNumber(word string) (any, bool) {
	digits := strings.TrimLeft(word, "+-")
	if digits == "" || !strings.ContainsRune("0123456789.", rune(digits[0])) {
		return nil, false
	}
	if strings.Trim(digits, "0123456789_") == "" && digits[0] == '0' && strings.Trim(digits, "0_") != "" {
		return nil, false // Python 3 has no 0644
	}
	if n, ok := new(big.Int).SetString(word, 0); ok {
		return Integer(n), true
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(word, "_", ""), 64)
	return f, err == nil && !strings.ContainsAny(word, "xX")
}

// quoted reads one string, and any that follow it directly.
func (p *literalParser) quoted() (any, bool) {
	var out strings.Builder
	for !p.take("") && strings.IndexAny(strings.TrimPrefix(p.rest, "u"), `'"`) == 0 {
		p.rest = strings.TrimPrefix(p.rest, "u")
		mark := p.rest[0]
		for p.rest = p.rest[1:]; p.rest != "" && p.rest[0] != mark && p.rest[0] != '\n'; {
			if r, _, tail, err := strconv.UnquoteChar(p.rest, p.rest[min(1, len(p.rest)-1)]); p.rest[0] == '\\' && err == nil {
				out.WriteRune(r)
				p.rest = tail
			} else {
				out.WriteByte(p.rest[0])
				p.rest = p.rest[1:]
			}
		}
		if p.rest == "" || p.rest[0] != mark {
			return nil, false
		}
		p.rest = p.rest[1:]
	}
	return out.String(), true
}
