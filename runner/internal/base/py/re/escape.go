package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

// literal writes a character so that it means itself, inside a class or outside.
func literal(r rune) string {
	if isLetter(r) || isDigit(r) || r > 0xffff {
		return string(r)
	}
	return fmt.Sprintf(`\u%04X`, r)
}

func controlEscape(letter rune) (rune, bool) {
	if i := strings.IndexRune("abfnrtv", letter); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i]), true
	}
	return 0, false
}

// numericEscape reads the digits after a backslash, which are a character in octal or the number of a group.
func numericEscape(text []rune, inClass bool) (n, size int, octal bool, err error) {
	for size < min(3, len(text)) && '0' <= text[size] && text[size] <= '7' {
		n = n*8 + int(text[size]-'0')
		size++
	}
	switch {
	case n > 0o377:
		return 0, 0, false, fmt.Errorf(`octal escape value \%o outside of range 0-0o377`, n)
	case size == 3 || text[0] == '0' || inClass && size > 0:
		return n, size, true, nil
	case inClass:
		return 0, 0, false, fmt.Errorf(`bad escape \%c`, text[0])
	case len(text) > 1 && isDigit(text[1]):
		return int(text[0]-'0')*10 + int(text[1]-'0'), 2, false, nil
	}
	return int(text[0] - '0'), 1, false, nil
}

// escape reads what follows a backslash outside a class.
func (t *translator) escape() (string, error) {
	if set := t.category(); set != "" {
		return "[" + set + "]", nil
	}
	if isDigit(t.peek()) {
		if group, size, octal, err := numericEscape(t.src[t.at:], false); err == nil && !octal {
			t.at += size
			return t.backReference(group)
		}
	}
	r, err := t.escapedCharacter()
	return literal(r), err
}

// category consumes the letter of \d and its kind, and returns its members as they are written inside a class.
func (t *translator) category() string {
	i := strings.IndexRune("dDsSwW", t.peek())
	if i < 0 {
		return ""
	}
	const last = string(unicode.MaxRune)
	ascii := [...]string{
		`0-9`, `\x00-\x2F\x3A-` + last,
		`\t-\r\x20`, `\x00-\x08\x0E-\x1F\x21-` + last,
		`0-9A-Za-z_`, `\x00-\x2F\x3A-\x40\x5B-\x5E\x60\x7B-` + last,
	}
	return t.choose(ASCII, ascii[i], `\`+string(t.next()))
}

func (t *translator) escapedCharacter() (rune, error) {
	if isDigit(t.peek()) {
		n, size, _, err := numericEscape(t.src[t.at:], true)
		t.at += size
		return rune(n), err
	}
	letter := t.next()
	if r, ok := controlEscape(letter); ok {
		return r, nil
	}
	switch i := strings.IndexRune("xuU", letter); {
	case letter < 0:
		return 0, errors.New("bad escape (end of pattern)")
	case i >= 0:
		return t.hexCharacter(letter, 2<<i)
	case letter == 'N':
		return 0, errors.New(`\N{name} is not supported; write the character or \uXXXX`)
	case isLetter(letter):
		return 0, fmt.Errorf(`bad escape \%c`, letter)
	}
	return letter, nil
}

func (t *translator) hexCharacter(letter rune, size int) (rune, error) {
	digits := t.src[t.at:min(t.at+size, len(t.src))]
	n, err := strconv.ParseUint(string(digits), 16, 32)
	if err != nil || len(digits) < size || n > unicode.MaxRune {
		return 0, fmt.Errorf(`incomplete escape \%c%s`, letter, string(digits))
	}
	t.at += size
	return rune(n), nil
}

func (t *translator) class() (string, error) {
	var out strings.Builder
	out.WriteByte('[')
	if t.take("^") {
		out.WriteByte('^')
	}
	for first := true; first || !t.take("]"); first = false {
		members, err := t.classRange()
		if err != nil {
			return "", err
		}
		out.WriteString(members)
	}
	return out.String() + "]", nil
}

func (t *translator) classRange() (string, error) {
	members, low, err := t.classMember()
	if err != nil || t.peek() != '-' || t.at+1 < len(t.src) && t.src[t.at+1] == ']' {
		return members, err
	}
	t.at++
	upper, high, err := t.classMember()
	if err == nil && (low < 0 || high < low) {
		err = errors.New("bad character range")
	}
	return members + "-" + upper, err
}

// classMember reads a character, or a category, for which it returns -1.
func (t *translator) classMember() (members string, r rune, err error) {
	r = t.next()
	switch {
	case r < 0:
		return "", r, errors.New("unterminated character set")
	case r == '\\':
		if set := t.category(); set != "" {
			return set, -1, nil
		}
		r, err = t.escapedCharacter()
	}
	return literal(r), r, err
}
