package jmespath

import (
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

// The kinds of token that carry a value. Any other token's kind is its text.
const (
	kindName    = "a name"
	kindQuoted  = "a quoted name"
	kindNumber  = "a number"
	kindLiteral = "a literal"
	kindEnd     = "the end"
)

type token struct {
	kind   string
	value  any
	offset int
}

const (
	digits    = "0123456789"
	nameChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + digits
	marks     = "[] [? || && == != <= >= . * @ [ ] { } ( ) , : | & ! < >"
)

func lex(query string) ([]token, error) {
	var tokens []token
	for rest := query; ; {
		rest = strings.TrimLeft(rest, " \t\r\n")
		offset := len(query) - len(rest)
		if rest == "" {
			return append(tokens, token{kind: kindEnd, offset: offset}), nil
		}
		t, size, err := nextToken(rest)
		if err != nil {
			return nil, fmt.Errorf("%w at column %d", err, offset+1)
		}
		t.offset = offset
		tokens, rest = append(tokens, t), rest[size:]
	}
}

func nextToken(text string) (token, int, error) {
	switch first := text[:1]; {
	case strings.Contains("\"'`", first):
		return delimited(text)
	case strings.Contains("-"+digits, first):
		size := len(text) - len(strings.TrimLeft(text[1:], digits))
		n, err := strconv.Atoi(text[:size])
		if err != nil {
			err = fmt.Errorf("'%s' is not a number", text[:size])
		}
		return token{kind: kindNumber, value: n}, size, err
	case strings.Contains(nameChars, first):
		size := len(text) - len(strings.TrimLeft(text, nameChars))
		return token{kind: kindName, value: text[:size]}, size, nil
	}
	for mark := range strings.FieldsSeq(marks) {
		if strings.HasPrefix(text, mark) {
			return token{kind: mark}, len(mark), nil
		}
	}
	return token{}, 0, fmt.Errorf("unexpected %q", []rune(text)[0])
}

func delimited(text string) (token, int, error) {
	quote, end := text[:1], 1
	for ; end < len(text) && text[end] != quote[0]; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return token{}, 0, fmt.Errorf("unclosed %s", quote)
	}
	inner := strings.ReplaceAll(text[1:end], `\`+quote, quote)
	switch quote {
	case `"`:
		name, err := value.ParseJSON(text[:end+1])
		return token{kind: kindQuoted, value: name}, end + 1, err
	case "'":
		return token{kind: kindLiteral, value: inner}, end + 1, nil
	}
	literal, err := value.ParseJSON(inner)
	if err != nil { // an old form that playbooks use widely: `word` is the text
		literal, err = value.ParseJSON(`"` + strings.TrimLeft(inner, " \t\r\n") + `"`)
	}
	return token{kind: kindLiteral, value: literal}, end + 1, err
}
