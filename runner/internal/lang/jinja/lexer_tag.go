package jinja

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

const decimalDigits = "0123456789"

// tagBody reads tokens until closed holds outside all brackets.
func (l *lexer) tagBody(start span, rawStrings bool, closed func() bool) {
	var expected []byte
	for len(expected) > 0 || !closed() {
		r, size := utf8.DecodeRuneInString(l.text[l.at:])
		switch {
		case size == 0 && len(expected) > 0:
			failAt(span{start.start, l.at}, "unexpected end of template, expected '%c'", expected[len(expected)-1])
		case size == 0:
			failAt(span{start.start, l.at}, "unexpected end of template: the tag is not closed")
		case isSpace(r):
			l.at += size
		case '0' <= r && r <= '9':
			l.number()
		case r == '_' || unicode.IsLetter(r):
			l.emit(tokenName, len(l.text)-l.at-len(strings.TrimLeftFunc(l.text[l.at:], isWordRune)), nil)
		case r == '\'' || r == '"':
			l.quoted(start, rawStrings)
		default:
			expected = l.operator(start, r, expected)
		}
	}
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || r > 0x7f && unicode.IsMark(r)
}

func (l *lexer) emit(kind tokenKind, size int, literal any) {
	l.tokens = append(l.tokens, token{kind, l.text[l.at : l.at+size], literal, span{l.at, l.at + size}})
	l.at += size
}

// operator reads an operator, and returns the closing brackets that are then awaited.
func (l *lexer) operator(start span, r rune, expected []byte) []byte {
	soFar := span{start.start, min(len(l.text), l.at+8)}
	switch l.text[l.at:min(l.at+2, len(l.text))] {
	case "//", "**", "==", "!=", ">=", "<=":
		l.emit(tokenOperator, 2, nil)
		return expected
	}
	switch opener := strings.IndexRune("([{", r); {
	case opener >= 0:
		expected = append(expected, ")]}"[opener])
	case !strings.ContainsRune("+-/*%~<>=.:|,;)]}", r):
		failAt(soFar, "unexpected char %s", value.Repr(string(r)))
	case !strings.ContainsRune(")]}", r):
	case len(expected) == 0:
		failAt(soFar, "unexpected '%c'", r)
	case rune(expected[len(expected)-1]) != r:
		failAt(soFar, "unexpected '%c', expected '%c'", r, expected[len(expected)-1])
	default:
		expected = expected[:len(expected)-1]
	}
	l.emit(tokenOperator, 1, nil)
	return expected
}

// digitRun returns where the digits that start at from end. Single underscores may stand between them.
func digitRun(text string, from int, digits string) int {
	isDigit := func(i int) bool { return i < len(text) && strings.IndexByte(digits, text[i]) >= 0 }
	end := from
	for isDigit(end) || end > from && isDigit(end+1) && text[end] == '_' {
		end++
	}
	return end
}

func (l *lexer) number() {
	rest := l.text[l.at:]
	// After a dot, `1.2` is two indexes.
	if size := floatSize(rest); size > 0 && (l.at == 0 || l.text[l.at-1] != '.') {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(rest[:size], "_", ""), 64) // out of range is infinity
		l.emit(tokenLiteral, size, f)
		return
	}
	size := integerSize(rest)
	n, _ := parseInteger(rest[:size], 0)
	l.emit(tokenLiteral, size, n)
}

func floatSize(text string) int {
	whole := digitRun(text, 0, decimalDigits)
	end := whole
	if fraction := digitRun(text, end+1, decimalDigits); fraction > end+1 && text[end] == '.' {
		end = fraction
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		from := end + 1
		if text[from] == '+' || text[from] == '-' {
			from++
		}
		if exponent := digitRun(text, from, decimalDigits); exponent > from {
			end = exponent
		}
	}
	if end == whole {
		return 0
	}
	return end
}

func integerSize(text string) int {
	if text[0] != '0' {
		return digitRun(text, 0, decimalDigits)
	}
	if len(text) > 2 {
		if base := strings.IndexByte("box", text[1]|0x20); base >= 0 {
			from := len(text) - len(strings.TrimPrefix(text[2:], "_"))
			if end := digitRun(text, from, [...]string{"01", "01234567", "0123456789abcdefABCDEF"}[base]); end > from {
				return end
			}
		}
	}
	return digitRun(text, 0, "0")
}

func (l *lexer) quoted(start span, raw bool) {
	end := l.at + 1
	for ; end < len(l.text) && l.text[end] != l.text[l.at]; end++ {
		if l.text[end] == '\\' {
			end++
		}
	}
	if end >= len(l.text) {
		failAt(span{start.start, len(l.text)}, "unexpected char %s: the string is not closed", value.Repr(l.text[l.at:l.at+1]))
	}
	text := l.withNewlines(l.text[l.at+1 : end])
	if !raw {
		var err error
		text, err = unescape(text)
		if err != nil {
			failAt(span{start.start, end + 1}, "%v", err)
		}
	}
	l.emit(tokenLiteral, end+1-l.at, text)
}

// unescape reads Python's backslash escapes. An unknown one stays as it is.
func unescape(text string) (string, error) {
	if !strings.Contains(text, `\`) {
		return text, nil
	}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, `\`)
		out.WriteString(before)
		if rest == "" {
			return out.String(), nil
		}
		text = rest[1:]
		simple, hex := strings.IndexByte(`\'"abfnrtv`, rest[0]), strings.IndexByte("xuU", rest[0])
		switch octal := min(3, len(rest)-len(strings.TrimLeft(rest, "01234567"))); {
		case rest[0] == '\n':
		case simple >= 0:
			out.WriteByte("\\'\"\a\b\f\n\r\t\v"[simple])
		case octal > 0:
			code, _ := strconv.ParseUint(rest[:octal], 8, 32)
			out.WriteRune(rune(code))
			text = rest[octal:]
		case hex >= 0:
			size := 2 << hex
			code, err := strconv.ParseUint(text[:min(size, len(text))], 16, 32)
			if err != nil || len(text) < size || code > unicode.MaxRune {
				return "", errors.New(`truncated \` + rest[:1] + strings.Repeat("X", size) + " escape")
			}
			out.WriteRune(rune(code))
			text = text[size:]
		case rest[0] == 'N':
			return "", errors.New(`the \N{name} escape is not supported: write \uXXXX`)
		default:
			out.WriteByte('\\')
			text = rest
		}
	}
}
