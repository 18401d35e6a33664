package puppetfile

import (
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	endOfFile tokenKind = iota
	endOfLine
	word   // mod, true, nil
	label  // git:
	symbol // :git
	text   // 'git'
	number
	punctuation
	// invalid is where the lexer stopped. Its text says why.
	invalid
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) is(mark string) bool { return t.kind == punctuation && t.text == mark }

// A lexer reads the part of Ruby that is data.
type lexer struct {
	source string
	at     int
	line   int
}

func (l *lexer) rest() string { return l.source[l.at:] }

func (l *lexer) advance(n int) string {
	taken := l.source[l.at : l.at+n]
	l.at += n
	l.line += strings.Count(taken, "\n")
	return taken
}

func (l *lexer) restOfLine() string {
	line, _, _ := strings.Cut(l.rest(), "\n")
	return line
}

func (l *lexer) next() token {
	for {
		rest, line := l.rest(), l.line
		startsLine := l.at == 0 || l.source[l.at-1] == '\n'
		switch {
		case rest == "" || startsLine && l.restOfLine() == "__END__":
			return token{endOfFile, "", line}
		case startsLine && startsWithWord(rest, "=begin"):
			if !l.skipBlockComment() {
				return token{invalid, "=begin has no =end", line}
			}
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\f':
			l.advance(1)
		case strings.HasPrefix(rest, "\\\n"):
			l.advance(2)
		case rest[0] == '#':
			l.advance(len(l.restOfLine()))
		default:
			kind, content := l.read()
			return token{kind, content, line}
		}
	}
}

func (l *lexer) skipBlockComment() bool {
	for l.rest() != "" {
		last := startsWithWord(l.rest(), "=end")
		l.advance(min(len(l.restOfLine())+1, len(l.rest())))
		if last {
			return true
		}
	}
	return false
}

func (l *lexer) read() (tokenKind, string) {
	rest := l.rest()
	switch first := rest[0]; {
	case first == '\n':
		return endOfLine, l.advance(1)
	case strings.HasPrefix(rest, "=>"):
		return punctuation, l.advance(2)
	case first == '\'' || first == '"':
		return l.orLabel(l.quoted())
	case strings.HasPrefix(rest, ":'") || strings.HasPrefix(rest, `:"`):
		l.advance(1)
		kind, content := l.quoted()
		if kind == invalid {
			return kind, content
		}
		return symbol, content
	case first == ':' && wordLength(rest[1:]) > 0 && !isDigit(rest[1]):
		return symbol, l.advance(1 + wordLength(rest[1:]))[1:]
	case isDigit(first):
		return number, l.advance(len(rest) - len(strings.TrimLeft(rest, wordCharacters+".")))
	case wordLength(rest) > 0:
		return l.orLabel(word, l.advance(wordLength(rest)))
	}
	_, size := utf8.DecodeRuneInString(rest)
	return punctuation, l.advance(size)
}

// orLabel makes a label of a word or text that a colon follows.
func (l *lexer) orLabel(kind tokenKind, content string) (tokenKind, string) {
	if kind == invalid || !strings.HasPrefix(l.rest(), ":") || strings.HasPrefix(l.rest(), "::") {
		return kind, content
	}
	l.advance(1)
	return label, content
}

// quoted refuses a line break, which no name, URL or version has: it is a quote that was forgotten.
func (l *lexer) quoted() (tokenKind, string) {
	rest := l.rest()
	quote := rest[0]
	var content strings.Builder
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		character, following := rest[i], byte('\n')
		if i+1 < len(rest) {
			following = rest[i+1]
		}
		switch {
		case character == quote:
			l.advance(i + 1)
			return text, content.String()
		case character < ' ' || character == 0x7f:
			return invalid, "the quoted text has a control character"
		case quote == '"' && character == '#' && strings.IndexByte("{$@", following) >= 0:
			return invalid, "hoist runs no Ruby, so it cannot fill in #" + string(following) + " in the quoted text"
		case character == '\\' && (following == quote || following == '\\' || quote == '"' && strings.IndexByte("#/'", following) >= 0):
			content.WriteByte(following)
			i++
		case character == '\\' && quote == '"':
			return invalid, "the quoted text has an escape that hoist does not read"
		default:
			content.WriteByte(character)
		}
	}
	return invalid, "the quote " + string(quote) + " is not closed on its line"
}

const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func wordLength(s string) int { return len(s) - len(strings.TrimLeft(s, wordCharacters)) }

func isDigit(character byte) bool { return '0' <= character && character <= '9' }

func startsWithWord(s, start string) bool {
	rest, found := strings.CutPrefix(s, start)
	return found && (rest == "" || strings.IndexByte(" \t\n", rest[0]) >= 0)
}
