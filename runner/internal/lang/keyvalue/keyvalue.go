// Package keyvalue reads arguments written as `key=value` text, with quotes and templates kept whole.
package keyvalue

import (
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// In a command line, only these names are arguments; any other pair belongs to the command.
var commandOptions = []string{"creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"}

// Parse reads trusted text. Whatever is not a pair is kept, with its spacing, under modspec.RawParams.
// With command set, the text is a command line.
func Parse(text string, command bool, pos diag.Pos) (*value.Map, error) {
	words, err := split(text)
	if err != nil {
		return nil, diag.Syntaxf(pos, "failed at splitting arguments: %w", err).
			WithHint("Write the arguments as a YAML mapping, where quotes need no balancing.")
	}
	args := value.NewMap()
	args.Pos = pos
	var raw strings.Builder
	for i, w := range words {
		decoded := unescape(w.text)
		key, val, isPair := cutPair(decoded)
		switch {
		case isPair && (!command || slices.Contains(commandOptions, key)):
			args.Set(strings.TrimSpace(key), value.Trust(Unquote(strings.TrimSpace(val)), pos))
			continue
		case !isPair && strings.Contains(decoded, `\=`):
			raw.WriteString(strings.ReplaceAll(decoded, `\=`, "="))
		default:
			raw.WriteString(w.text)
		}
		raw.WriteString(words[i].gap)
	}
	if rest := raw.String(); strings.TrimSpace(rest) != "" {
		if args.Len() > 0 && !strings.HasSuffix(text, rest[len(strings.TrimRight(rest, " "))-1:]) {
			rest = strings.TrimSuffix(rest, " ") // this space led to a pair
		}
		args.Set(modspec.RawParams, value.Trust(rest, pos))
	}
	return args, nil
}

// FirstWord returns the first word of text, which may be a template, and the rest.
func FirstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	words, err := split(text)
	if err != nil || len(words) == 0 {
		word, rest, _ = strings.Cut(text, " ")
		return word, rest
	}
	return words[0].text, strings.TrimSpace(strings.TrimPrefix(text, words[0].text))
}

// cutPair cuts at the first = that is neither escaped nor the first character. A word that opens with a template is no pair
// if its = lies inside that template.
func cutPair(word string) (key, val string, ok bool) {
	for i := 1; i < len(word); i++ {
		if word[i] == '=' && word[i-1] != '\\' && openTemplates(word[:i]) == 0 {
			return word[:i], word[i+1:], true
		}
	}
	return "", "", false
}

// Unquote removes one pair of quotes from around a text, as Ansible does.
func Unquote(text string) string {
	if n := len(text); n > 1 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') && text[n-2] != '\\' {
		return text[1 : n-1]
	}
	return text
}

// unescape decodes Python's escapes, less the octal ones, and leaves any other backslash.
func unescape(text string) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return out.String() + text
		}
		out.WriteString(text[:i])
		next := text[i+1]
		r, _, tail, err := strconv.UnquoteChar(text[i:], next)
		if err != nil || next >= '0' && next <= '9' {
			r, tail = '\\', text[i+1:]
		}
		out.WriteRune(r)
		text = tail
	}
}
