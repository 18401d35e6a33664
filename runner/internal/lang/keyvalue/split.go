package keyvalue

import (
	"errors"
	"strings"
)

// word is a run of text and the white space that follows it.
type word struct{ text, gap string }

var templateMarks = [...][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}}

// depths counts the open templates of each kind.
type depths [len(templateMarks)]int

// step accounts for a mark at the start of text, and returns how many bytes it took.
func (d *depths) step(text string) int {
	for kind, marks := range templateMarks {
		if strings.HasPrefix(text, marks[0]) {
			d[kind]++
			return 2
		}
		if d[kind] > 0 && strings.HasPrefix(text, marks[1]) {
			d[kind]--
			return 2
		}
	}
	return 1
}

func (d *depths) open() int { return d[0] + d[1] + d[2] }

func openTemplates(text string) int {
	var d depths
	for i := 0; i < len(text); {
		i += d.step(text[i:])
	}
	return d.open()
}

// split cuts text at spaces and newlines outside quotes and templates. A lone backslash joins its line to the next.
func split(text string) ([]word, error) {
	var words []word
	for text != "" {
		end, err := wordEnd(text)
		if err != nil {
			return nil, err
		}
		rest := strings.TrimLeft(text[end:], " \n")
		w := word{text: text[:end], gap: text[end : len(text)-len(rest)]}
		if w.text != `\` {
			words = append(words, w)
		} else if len(words) > 0 {
			words[len(words)-1].gap += strings.Replace(strings.TrimPrefix(w.gap, " "), "\n", "", 1)
		}
		text = rest
	}
	return words, nil
}

func wordEnd(text string) (int, error) {
	var open depths
	var quote byte
	for i := 0; i < len(text); i += open.step(text[i:]) {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			if i > 0 && text[i-1] == '\\' {
				continue
			}
			switch quote {
			case 0:
				quote = c
			case c:
				quote = 0
			}
		case (c == ' ' || c == '\n') && quote == 0 && open.open() == 0:
			return i, nil
		}
	}
	if quote != 0 {
		return 0, errors.New("a quotation is not closed")
	}
	if open.open() > 0 {
		return 0, errors.New("a template is not closed")
	}
	return len(text), nil
}
