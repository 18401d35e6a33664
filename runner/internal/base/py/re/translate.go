package pyre

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxNesting = 200

// A translator rewrites a Python pattern in the plainest terms of the engine's .NET syntax: every literal is
// escaped, groups lose their names, and flags are spelled out, so the two dialects cannot disagree on the result.
type translator struct {
	src   []rune
	at    int
	flags Flags
	// global collects the flags of (?i) and its kind, which hold for the whole pattern wherever they stand.
	global Flags
	groups int
	names  map[string]int
	open   []int
	depth  int
}

func translate(pattern string, flags Flags) (*translator, string, error) {
	t := &translator{src: decode(pattern), flags: flags, global: flags, names: map[string]int{}}
	expr, err := t.alternatives()
	if t.global != flags {
		return translate(pattern, t.global)
	}
	if err == nil && t.more() {
		err = errors.New("unbalanced parenthesis")
	}
	if err != nil {
		return nil, "", fmt.Errorf("%w at position %d", err, t.at)
	}
	if flags&IgnoreCase != 0 {
		expr = "(?i:" + expr + ")"
	}
	return t, expr, nil
}

func (t *translator) more() bool { return t.at < len(t.src) }

// peek returns -1 at the end.
func (t *translator) peek() rune {
	if t.more() {
		return t.src[t.at]
	}
	return -1
}

func (t *translator) next() rune {
	r := t.peek()
	if t.more() {
		t.at++
	}
	return r
}

func (t *translator) take(prefix string) bool {
	end := t.at + len(prefix)
	if end > len(t.src) || string(t.src[t.at:end]) != prefix {
		return false
	}
	t.at = end
	return true
}

// until consumes and returns the text before mark, and consumes mark.
func (t *translator) until(mark rune) (string, error) {
	length := slices.Index(t.src[t.at:], mark)
	if length < 0 {
		return "", fmt.Errorf("missing %c", mark)
	}
	text := string(t.src[t.at : t.at+length])
	t.at += length + 1
	return text, nil
}

func (t *translator) alternatives() (string, error) {
	var out strings.Builder
	for t.skipIgnored(); t.more() && t.peek() != ')'; t.skipIgnored() {
		if t.take("|") {
			out.WriteByte('|')
			continue
		}
		term, err := t.term()
		if err != nil {
			return "", err
		}
		out.WriteString(term)
	}
	return out.String(), nil
}

func (t *translator) skipIgnored() {
	for verbose := t.flags&Verbose != 0; ; {
		switch start := t.at; {
		case verbose && strings.ContainsRune(" \t\n\r\v\f", t.peek()):
			t.at++
		case verbose && t.take("#"):
			if _, err := t.until('\n'); err != nil {
				t.at = len(t.src)
			}
		case t.take("(?#"):
			if _, err := t.until(')'); err != nil {
				t.at = start
				return
			}
		default:
			return
		}
	}
}

// term reads an atom and how often it repeats.
func (t *translator) term() (string, error) {
	if t.repeat() != "" {
		return "", errors.New("nothing to repeat")
	}
	if anchor := t.anchor(); anchor != "" {
		return anchor, nil
	}
	atom, err := t.atom()
	if err != nil || atom == "" {
		return "", err
	}
	t.skipIgnored()
	repeat := t.repeat()
	switch {
	case repeat == "":
		return atom, nil
	case t.take("?"):
		atom += repeat + "?"
	case t.take("+"):
		atom = "(?>" + atom + repeat + ")"
	default:
		atom += repeat
	}
	t.skipIgnored()
	if t.repeat() != "" {
		return "", errors.New("multiple repeat")
	}
	return atom, nil
}

// repeat consumes a quantifier. A brace that starts none is left, to be a literal.
func (t *translator) repeat() string {
	start := t.at
	switch r := t.next(); r {
	case '*', '+', '?':
		return string(r)
	case '{':
		bounds, err := t.until('}')
		if err == nil && bounds != "" && strings.Count(bounds, ",") < 2 && strings.Trim(bounds, "0123456789,") == "" {
			return "{0" + bounds + "}"
		}
	}
	t.at = start
	return ""
}

const asciiWord = `[0-9A-Za-z_]`

func (t *translator) anchor() string {
	switch {
	case t.take("^"):
		return t.choose(Multiline, `(?m:^)`, `\A`)
	case t.take("$"):
		return t.choose(Multiline, `(?m:$)`, `\Z`)
	case t.take(`\A`):
		return `\A`
	case t.take(`\Z`), t.take(`\z`):
		return `\z`
	case t.take(`\b`):
		return t.choose(ASCII, `(?(?<=`+asciiWord+`)(?!`+asciiWord+`)|(?=`+asciiWord+`))`, `\b`)
	case t.take(`\B`):
		return t.choose(ASCII, `(?(?<=`+asciiWord+`)(?=`+asciiWord+`)|(?!`+asciiWord+`))`, `\B`)
	}
	return ""
}

func (t *translator) choose(flag Flags, with, without string) string {
	if t.flags&flag != 0 {
		return with
	}
	return without
}

func (t *translator) atom() (string, error) {
	switch r := t.next(); r {
	case '.':
		return t.choose(DotAll, `(?s:.)`, `.`), nil
	case '[':
		return t.class()
	case '(':
		return t.group()
	case '\\':
		return t.escape()
	default:
		return literal(r), nil
	}
}

func (t *translator) group() (string, error) {
	if !t.take("?") {
		return t.capture()
	}
	for _, kind := range []string{":", "=", "!", "<=", "<!", ">"} {
		if t.take(kind) {
			return t.body("(?" + kind)
		}
	}
	switch {
	case t.take("P<"):
		return t.namedCapture()
	case t.take("P="):
		name, err := t.until(')')
		if err != nil {
			return "", err
		}
		if t.names[name] == 0 {
			return "", fmt.Errorf("unknown group name '%s'", name)
		}
		return t.backReference(t.names[name])
	case t.take("("):
		return t.conditional()
	}
	return t.flagGroup()
}

func (t *translator) body(opening string) (string, error) {
	t.depth++
	if t.depth > maxNesting {
		return "", errors.New("groups are nested too deeply")
	}
	inner, err := t.alternatives()
	t.depth--
	if err == nil && !t.take(")") {
		err = errors.New("missing ), unterminated subpattern")
	}
	return opening + inner + ")", err
}

func (t *translator) capture() (string, error) {
	t.groups++
	t.open = append(t.open, t.groups)
	defer func() { t.open = t.open[:len(t.open)-1] }()
	return t.body("(")
}

func (t *translator) namedCapture() (string, error) {
	name, err := t.until('>')
	switch {
	case err != nil:
		return "", err
	case !isIdentifier(name):
		return "", fmt.Errorf("bad character in group name '%s'", name)
	case t.names[name] != 0:
		return "", fmt.Errorf("redefinition of group name '%s'", name)
	}
	t.names[name] = t.groups + 1
	return t.capture()
}

func (t *translator) backReference(group int) (string, error) {
	if group > t.groups {
		return "", fmt.Errorf("invalid group reference %d", group)
	}
	if slices.Contains(t.open, group) {
		return "", errors.New("cannot refer to an open group")
	}
	return fmt.Sprintf(`\k<%d>`, group), nil
}

func (t *translator) conditional() (string, error) {
	name, err := t.until(')')
	if err != nil {
		return "", err
	}
	group, err := strconv.Atoi(name)
	if err != nil {
		group = t.names[name]
	}
	if group <= 0 {
		return "", fmt.Errorf("unknown group name '%s'", name)
	}
	return t.body(fmt.Sprintf("(?(%d)", group))
}

// flagGroup reads (?flags) and (?flags-flags:...).
func (t *translator) flagGroup() (string, error) {
	start := t.at
	on, off := t.flagLetters(), Flags(0)
	if t.at > start && t.take(")") {
		t.global |= on
		return "", nil
	}
	if t.take("-") {
		off = t.flagLetters()
	}
	if t.at == start || !t.take(":") {
		return "", fmt.Errorf("unknown extension ?%s", string(t.src[start:min(t.at+1, len(t.src))]))
	}
	defer func(outer Flags) { t.flags = outer }(t.flags)
	t.flags = (t.flags | on) &^ off
	return t.body(t.choose(IgnoreCase, "(?i:", "(?-i:"))
}

func (t *translator) flagLetters() Flags {
	var flags Flags
	for ; ; t.at++ {
		i := strings.IndexRune("imsxau", t.peek())
		if i < 0 {
			return flags
		}
		flags |= [...]Flags{IgnoreCase, Multiline, DotAll, Verbose, ASCII, 0}[i]
	}
}
