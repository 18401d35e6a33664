package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A piece of a replacement is text, then a group unless that is -1.
type piece struct {
	text  string
	group int
}

// Sub is re.subn: it replaces the first count matches (all if count is 0), and returns how many it replaced.
func (re *Regexp) Sub(replacement, text string, count int) (result string, replaced int, err error) {
	pieces, err := re.parseReplacement(replacement)
	if err != nil {
		return "", 0, err
	}
	matches, err := re.findAll(text, count)
	if err != nil {
		return "", 0, err
	}
	var out strings.Builder
	done := 0
	for _, m := range matches {
		start, end := m.Span(0)
		out.WriteString(text[done:start])
		m.write(&out, pieces)
		done = end
	}
	out.WriteString(text[done:])
	return out.String(), len(matches), nil
}

// Expand returns a replacement with this match's groups filled in.
func (m *Match) Expand(replacement string) (string, error) {
	pieces, err := m.re.parseReplacement(replacement)
	var out strings.Builder
	m.write(&out, pieces)
	return out.String(), err
}

func (m *Match) write(out *strings.Builder, pieces []piece) {
	for _, p := range pieces {
		out.WriteString(p.text)
		out.WriteString(m.Group(p.group))
	}
}

func (re *Regexp) parseReplacement(replacement string) ([]piece, error) {
	var pieces []piece
	for rest := replacement; ; {
		text, escape, found := strings.Cut(rest, `\`)
		if !found {
			return append(pieces, piece{text, -1}), nil
		}
		p, size, err := re.replacementEscape(escape)
		if err == nil && p.group > re.groups {
			err = fmt.Errorf("invalid group reference %d", p.group)
		}
		if err != nil {
			return nil, fmt.Errorf("%w at position %d of the replacement", err, len(replacement)-len(escape)-1)
		}
		pieces = append(pieces, piece{text + p.text, p.group})
		rest = escape[size:]
	}
}

// replacementEscape reads what follows a backslash, and returns its length.
func (re *Regexp) replacementEscape(text string) (piece, int, error) {
	if text == "" {
		return piece{}, 0, errors.New("bad escape (end of pattern)")
	}
	first := rune(text[0])
	if r, ok := controlEscape(first); ok {
		return piece{string(r), -1}, 1, nil
	}
	switch {
	case first == '\\':
		return piece{`\`, -1}, 1, nil
	case first == 'g':
		return re.namedReference(text)
	case isDigit(first):
		n, size, octal, err := numericEscape([]rune(text[:min(3, len(text))]), false)
		if octal {
			return piece{string(rune(n)), -1}, size, err
		}
		return piece{"", n}, size, err
	case isLetter(first):
		return piece{}, 0, fmt.Errorf(`bad escape \%c`, first)
	}
	return piece{`\`, -1}, 0, nil
}

func (re *Regexp) namedReference(text string) (piece, int, error) {
	rest, opened := strings.CutPrefix(text, "g<")
	name, _, closed := strings.Cut(rest, ">")
	if !opened || !closed {
		return piece{}, 0, errors.New(`\g needs a group in angle brackets`)
	}
	group, known := re.names[name]
	if n, err := strconv.ParseUint(name, 10, 31); err == nil {
		group, known = int(n), true
	}
	if !known {
		return piece{}, 0, fmt.Errorf("unknown group name '%s'", name)
	}
	return piece{"", group}, len("g<>") + len(name), nil
}

// Escape is re.escape.
func Escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
