package jinja

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"hoist/runner/internal/base/value"
)

// wrapper breaks a paragraph into lines where Python's textwrap does.
type wrapper struct {
	width                int
	breakLong, atHyphens bool
}

func wordWrapFilter(c *Call) (any, error) {
	w, separator := wrapper{c.Int("width"), c.Bool("break_long_words"), c.Bool("break_on_hyphens")}, "\n"
	if c.Arg("wrapstring") != nil {
		separator = c.Text("wrapstring")
	}
	paragraphs := value.SplitLines(c.Text("s"), false)
	for i, paragraph := range paragraphs {
		if w.width <= 0 {
			return nil, errors.New("the width must be positive")
		}
		paragraphs[i] = strings.Join(w.wrap(w.chunks([]rune(paragraph))), separator)
	}
	return strings.Join(paragraphs, separator), nil
}

func isBlank(r rune) bool { return r == ' ' || r == '\t' }

// chunks splits text at each place where a line may end.
func (w wrapper) chunks(text []rune) [][]rune {
	var chunks [][]rune
	start := 0
	for i := 1; i <= len(text); i++ {
		if i == len(text) || isBlank(text[i]) != isBlank(text[i-1]) || w.atHyphens && breaksAtHyphen(text, i) {
			chunks, start = append(chunks, text[start:i]), i
		}
	}
	return chunks
}

// breaksAtHyphen reports whether position i follows the hyphen of a compound word, or borders a dash between words.
func breaksAtHyphen(text []rune, i int) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return text[i]
	}
	letter := func(i int) bool { return isWordRune(at(i)) && !unicode.IsDigit(at(i)) }
	if (at(i-1) == '-') == (at(i) == '-') {
		return false
	}
	first, end := i, i
	for at(first-1) == '-' {
		first--
	}
	for at(end) == '-' {
		end++
	}
	if end-first > 1 {
		return (isWordRune(at(first-1)) || strings.ContainsRune(`!"'&.,?`, at(first-1))) && isWordRune(at(end))
	}
	return i == end && letter(i-2) && (letter(i-3) || at(i-3) == '-' && letter(i-4)) &&
		letter(i) && (letter(i+1) || at(i+1) == '-' && letter(i+2))
}

func (w wrapper) wrap(chunks [][]rune) []string {
	onlySpace := func(chunk []rune) bool { return strings.TrimFunc(string(chunk), isSpace) == "" }
	var lines []string
	for len(chunks) > 0 {
		if len(lines) > 0 && onlySpace(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for ; len(chunks) > 0 && len(chunks[0]) <= room; chunks = chunks[1:] {
			line, room = append(line, chunks[0]), room-len(chunks[0])
		}
		switch {
		case len(chunks) == 0 || len(chunks[0]) <= w.width:
		case w.breakLong && room > 0:
			cut := w.cut(chunks[0], room)
			line, chunks[0] = append(line, chunks[0][:cut]), chunks[0][cut:]
		case line == nil:
			line, chunks = chunks[:1], chunks[1:]
		}
		if len(line) > 0 && onlySpace(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cut returns how much of a long word goes on a line: up to its last hyphen that fits, if it has one.
func (w wrapper) cut(word []rune, room int) int {
	for i := room - 1; i > 0 && w.atHyphens; i-- {
		if word[i] == '-' && strings.Trim(string(word[:i]), "-") != "" {
			return i + 1
		}
	}
	return room
}
