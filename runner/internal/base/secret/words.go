package secret

import (
	"iter"
	"strings"
	"unicode"
)

// wordEnds are the characters that set a word apart in the formats that files have.
const wordEnds = " \t\r\n\"'`<>;&,(){}[]" + tagMark

// valueWords yields each word of text that names no setting and no element, after the word before it.
func valueWords(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		previous := ""
		for rest := text; ; {
			rest = strings.TrimLeft(rest, wordEnds)
			if rest == "" {
				return
			}
			isElement := strings.HasSuffix(text[:len(text)-len(rest)], "<")
			word := rest
			if end := strings.IndexAny(rest, wordEnds); end >= 0 {
				word = rest[:end]
			}
			rest = rest[len(word):]
			if !isElement && !isKey(word, rest) && !yield(previous, word) {
				return
			}
			previous = word
		}
	}
}

func isKey(word, after string) bool {
	if strings.HasSuffix(word, ":") || strings.HasSuffix(word, "=") && after != "" && strings.Contains(`'"`+tagMark, after[:1]) {
		return true
	}
	after = strings.TrimLeft(after, `'"] `)
	return strings.HasPrefix(after, "=") || strings.HasPrefix(after, ":")
}

// assigned returns the value of a word such as key=value, or else the word.
func assigned(word string) (text string, isSetting bool) {
	_, text, _ = strings.Cut(word, "=")
	if strings.Trim(text, "=") == "" {
		return word, false
	}
	return text, true
}

// readWords reads key=value anywhere on a line, what follows a word such as "password", and the words that look made up.
func readWords(line string, found func(string)) {
	isComment := strings.HasPrefix(line, "#")
	for previous, word := range valueWords(line) {
		text, isSetting := assigned(word)
		switch {
		case isSetting:
			found(text)
		case previous == "" && strings.HasPrefix(line, word+" "): // a directive
		case namesPassword(previous) && !isComment && !strings.HasPrefix(word, "-"):
			found(word)
		default:
			readMadeUp(word, found)
		}
	}
}

func namesPassword(word string) bool {
	return hasAnySuffix(strings.ToLower(word), "pass", "passwd", "password", "passphrase", "secret", "token")
}

func readMadeUp(word string, found func(string)) {
	if strings.Contains(word, "://") || strings.IndexAny(word, "-/") == 0 {
		return
	}
	for field := range strings.SplitSeq(word, ":") {
		if looksMadeUp(field) {
			found(field)
		}
	}
}

// looksMadeUp tells a long word that is none of a language: it mixes letters with digits, or has capitals inside.
func looksMadeUp(word string) bool {
	if shorter(word, minConsoleLength) {
		return false
	}
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return strings.ContainsFunc(word, unicode.IsLetter)
	}
	return strings.ContainsFunc(word, unicode.IsLower) && strings.ContainsFunc(word[1:], unicode.IsUpper)
}

// addMadeUpWords remembers the words of a vault value that a host may well quote alone.
func (s *Set) addMadeUpWords(text string) {
	if len(text) > maxQuoted || !strings.ContainsAny(text, " \t") {
		return
	}
	for _, word := range valueWords(withoutTags(text)) {
		word, _ = assigned(word)
		readMadeUp(word, func(part string) { s.add(part, false) })
	}
}

// NoteCommand remembers the pieces into which a command line splits its secrets, since a program may quote each alone.
func (s *Set) NoteCommand(line string) {
	if s.Empty() {
		return
	}
	hasHereDocument := strings.Contains(line, "<<")
	var quotes quoting
	done := 0
	for _, found := range s.find(line) {
		quotes.split(line[done:found.start])
		done = found.end
		text := found.of(line)
		pieces := quotes.split(text)
		if len(pieces) < 2 || hasHereDocument && strings.Contains(text, "\n") {
			continue
		}
		for _, piece := range pieces {
			piece, _ = assigned(withoutQuotes.Replace(piece))
			// Where all of the command is a secret, as in an encrypted list of tasks, its short words are the names of programs and the like.
			isOrdinary := found.start == 0 && !found.password && shorter(piece, minConsoleLength) && isPlainWord(piece)
			if !isOrdinary && !isOption(piece) && !s.isHost(piece) {
				s.add(piece, found.password)
			}
		}
	}
}

func isOption(word string) bool {
	return strings.HasPrefix(word, "--") && isPlainWord(strings.ReplaceAll(word, "-", ""))
}

// isPlainWord tells small letters, perhaps joined by underscores.
func isPlainWord(word string) bool { return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") == "" }

// quoting follows a command line's quotes. It holds the one that is open.
type quoting struct{ open byte }

// split reads on, and cuts text where a shell would.
func (q *quoting) split(text string) []string {
	var pieces []string
	start := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && q.open != '\'':
			i++
		case q.open != 0:
			if c == q.open {
				q.open = 0
			}
		case c == '\'' || c == '"':
			q.open = c
		case strings.IndexByte(" \t\r\n;|&<>()", c) >= 0:
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return append(pieces, text[start:])
}
