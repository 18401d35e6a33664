package yaml

import (
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
)

const plain = 0

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

// needsEscape follows libyaml, which also escapes tabs and everything beyond the basic plane.
func needsEscape(r rune) bool {
	return r < ' ' && r != '\n' || 0x7f <= r && r < 0xa0 || r == 0xfeff || r >= 0xfffe
}

// spaceTouchesBreak reports whether text has a space before a line break, and whether it has one after.
func spaceTouchesBreak(text string) (before, after bool) {
	previous := rune(0)
	for _, r := range text {
		before = before || previous == ' ' && isBreak(r)
		after = after || isBreak(previous) && r == ' '
		previous = r
	}
	return before, after
}

// fitsPlain reports whether printable text keeps its characters when it is written without quotes.
func fitsPlain(text string, inFlow bool) bool {
	padded := text + " "
	switch {
	case text == "", strings.ContainsFunc(text, isBreak), strings.HasSuffix(text, " "):
		return false
	case strings.ContainsAny(text[:1], " #,[]{}&*!|>'\"%@`"), inFlow && strings.ContainsAny(text, ",?[]{}:"):
		return false
	}
	for _, prefix := range []string{"---", "...", "- ", "? "} {
		if strings.HasPrefix(padded, prefix) {
			return false
		}
	}
	return !strings.Contains(padded, ": ") && !strings.Contains(text, " #")
}

func (e *emitter) chooseStyle(n *outNode, at place) byte {
	spaceBefore, spaceAfter := spaceTouchesBreak(n.text)
	if e.Canonical || n.style == '"' || spaceBefore || strings.ContainsFunc(n.text, needsEscape) {
		return '"'
	}
	if n.style == '|' || n.style == '>' {
		if at.inFlow || at.simpleKey || n.text == "" || strings.HasSuffix(n.text, " ") {
			return '"'
		}
		return n.style
	}
	switch {
	case n.style == plain && fitsPlain(n.text, at.inFlow) && implicitTag(n.text) == n.tag && !isReserved(n.text):
		return plain
	case spaceAfter:
		return '"'
	}
	return '\''
}

func isReserved(text string) bool { return text == "<<" || text == "=" }

func (e *emitter) scalar(n *outNode, at place) {
	style := e.chooseStyle(n, at)
	switch {
	case e.Canonical, n.tag != tagString && n.tag != implicitTag(n.text):
		e.token(n.tag)
	case n.tag != tagString && style != plain:
		e.token("!")
	}
	text := scalarWriter{emitter: e, runes: []rune(n.text), indent: max(at.indent, 0) + e.Indent, folds: !at.simpleKey}
	switch style {
	case plain:
		text.flowing("")
	case '\'':
		text.flowing("'")
	case '"':
		text.escaped()
	default:
		text.block(style)
	}
}

type scalarWriter struct {
	*emitter
	runes  []rune
	indent int
	folds  bool
}

// at returns 0 beyond either end.
func (w scalarWriter) at(i int) rune {
	if i < 0 || i >= len(w.runes) {
		return 0
	}
	return w.runes[i]
}

// foldsAt reports whether the character at i is the first space past the width, and inside the text.
func (w scalarWriter) foldsAt(i int) bool {
	return w.folds && w.column > w.Width && w.at(i) == ' ' && w.at(i-1) != ' ' && i > 0 && i < len(w.runes)-1
}

func (w scalarWriter) lineBreak(r rune) {
	if r == '\n' {
		w.newline()
	} else {
		w.out.WriteRune(r)
		w.column = 0
	}
	w.spaced, w.leading = true, true
}

// flowing writes plain or single-quoted text, in which a single line break reads as a space.
func (w scalarWriter) flowing(quote string) {
	w.token(quote)
	for i, r := range w.runes {
		switch {
		case w.foldsAt(i) && w.at(i+1) != ' ':
			w.moveTo(w.indent)
		case isBreak(r):
			if r == '\n' && !isBreak(w.at(i-1)) {
				w.newline()
			}
			w.lineBreak(r)
			if !isBreak(w.at(i + 1)) {
				w.moveTo(w.indent)
			}
		case string(r) == quote:
			w.attach("''")
		default:
			w.attach(string(r))
		}
	}
	w.attach(quote)
}

func (w scalarWriter) escaped() {
	w.token(`"`)
	for i, r := range w.runes {
		switch {
		case w.foldsAt(i):
			w.moveTo(w.indent)
			if w.at(i+1) == ' ' {
				w.attach(`\`)
			}
		case needsEscape(r) || isBreak(r) || r == '"' || r == '\\':
			w.attach(escape(r))
		default:
			w.attach(string(r))
		}
	}
	w.attach(`"`)
}

func escape(r rune) string {
	for i, named := range []rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029") {
		if r == named {
			return `\` + string(`0abtnvfre"\NLP`[i])
		}
	}
	escaped := value.EscapeRune(r)
	return escaped[:2] + strings.ToUpper(escaped[2:]) // libyaml writes the digits in capitals
}

func (w scalarWriter) block(style byte) {
	w.token(string(style) + w.blockHints())
	w.lineBreak('\n')
	indented := true // whether the current line of the text starts with a space
	for i, r := range w.runes {
		if isBreak(r) {
			if style == '>' && r == '\n' && !indented && !isBreak(w.at(i-1)) && w.foldsAfter(i) {
				w.newline()
			}
			w.lineBreak(r)
			continue
		}
		if i == 0 || isBreak(w.at(i-1)) {
			w.moveTo(w.indent)
			indented = r == ' '
		} else if style == '>' && r == ' ' && w.at(i+1) != ' ' && w.column > w.Width {
			w.moveTo(w.indent)
			continue
		}
		w.attach(string(r))
	}
}

// foldsAfter reports whether a reader would join the line that follows the breaks at i to the one before.
func (w scalarWriter) foldsAfter(i int) bool {
	for isBreak(w.at(i)) {
		i++
	}
	return w.at(i) != 0 && w.at(i) != ' '
}

func (w scalarWriter) blockHints() string {
	hints, last := "", len(w.runes)-1
	if w.at(0) == ' ' || isBreak(w.at(0)) {
		hints = strconv.Itoa(w.Indent)
	}
	switch {
	case !isBreak(w.at(last)):
		hints += "-"
	case last == 0 || isBreak(w.at(last-1)):
		hints += "+"
		w.openEnded = true
	}
	return hints
}
