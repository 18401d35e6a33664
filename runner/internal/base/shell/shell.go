// Package shell quotes and splits words as a POSIX shell does.
package shell

import (
	"errors"
	"strings"
)

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

// Quote returns text as one shell word, in the form that Python's shlex.quote gives.
func Quote(text string) string {
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// Join quotes each word and joins them with spaces.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Split cuts a line into words, as Python's shlex.split does. It expands nothing.
func Split(line string) ([]string, error) { return split(line, false) }

// SplitUncommented is Split, where an unquoted # starts a comment.
func SplitUncommented(line string) ([]string, error) { return split(line, true) }

func split(line string, comments bool) ([]string, error) {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'':
			i++
			if i == len(line) {
				return nil, errors.New("nothing follows the last backslash")
			}
			if quote == '"' && line[i] != '"' && line[i] != '\\' {
				word = append(word, c)
			}
			word = append(word, line[i])
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote = c
			if word == nil {
				word = []byte{}
			}
		case c == '#' && comments:
			i += strings.IndexByte(line[i:]+"\n", '\n') - 1
		case !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if quote != 0 {
		return nil, errors.New("a quotation is not closed")
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words, nil
}
