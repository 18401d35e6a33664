package jinja

import (
	"fmt"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenText
	tokenPrintStart
	tokenPrintEnd
	tokenBlockStart
	tokenBlockEnd
	tokenName
	tokenOperator
	tokenLiteral
)

type token struct {
	kind    tokenKind
	text    string
	literal any
	span
}

type opening uint8

const (
	openPrint opening = iota
	openBlock
	openComment
	openLineStatement
	openLineComment
)

// syntaxError ends lexing or parsing. Compile recovers it.
type syntaxError struct {
	at        span
	msg, hint string
}

func failAt(at span, format string, args ...any) {
	panic(syntaxError{at: at, msg: fmt.Sprintf(format, args...)})
}

// lexer splits a template into text and the tokens of its tags, and applies whitespace control.
type lexer struct {
	*Syntax
	text   string
	at     int
	tokens []token
	// next remembers where each opening is next found, so that the text is searched once.
	next [openLineComment + 1]span
}

func lexTemplate(text string, syntax *Syntax) []token {
	if !syntax.KeepTrailingNewline {
		text = strings.TrimSuffix(text, "\n")
	}
	l := lexer{Syntax: syntax, text: text}
	for kind := range l.next {
		l.next[kind] = l.search(opening(kind))
	}
	for l.at < len(text) {
		l.textAndTag()
	}
	return append(l.tokens, token{span: span{len(text), len(text)}})
}

func lexExpression(text string, syntax *Syntax) []token {
	l := lexer{Syntax: syntax, text: text}
	l.tagBody(span{0, len(text)}, syntax.RawStrings, func() bool { return l.at == len(text) })
	return append(l.tokens, token{span: span{len(text), len(text)}})
}

// search finds the next opening of a kind. If there is none, it starts past the text.
func (l *lexer) search(kind opening) span {
	mark := [...]string{l.VariableStart, l.BlockStart, l.CommentStart, l.LineStatement, l.LineComment}[kind]
	for from := l.at; mark != ""; {
		offset := strings.Index(l.text[from:], mark)
		if offset < 0 {
			break
		}
		found := span{from + offset, from + offset + len(mark)}
		if kind >= openLineStatement {
			found.start = l.at + len(strings.TrimRight(l.text[l.at:found.start], " \t\v"))
		}
		if kind != openLineStatement || l.startsLine(found.start) {
			return found
		}
		from += offset + 1
	}
	return span{len(l.text) + 1, len(l.text) + 1}
}

func (l *lexer) startsLine(at int) bool { return at == 0 || l.text[at-1] == '\n' }

func (l *lexer) nextOpening() (opening, span) {
	best := openPrint
	for kind, found := range l.next {
		if found.start < l.at {
			found = l.search(opening(kind))
			l.next[kind] = found
		}
		if lead := l.next[best]; found.start < lead.start || found.start == lead.start && found.end > lead.end {
			best = opening(kind)
		}
	}
	return best, l.next[best]
}

func (l *lexer) textAndTag() {
	kind, start := l.nextOpening()
	if start.start > len(l.text) {
		l.emitText(l.text[l.at:])
		l.at = len(l.text)
		return
	}
	l.textBefore(start, kind != openPrint)
	switch kind {
	case openPrint:
		l.tag(start, tokenPrintStart, tokenPrintEnd, l.closePrint)
	case openBlock:
		if !l.raw(start) {
			l.tag(start, tokenBlockStart, tokenBlockEnd, func() bool { return l.close(l.BlockEnd) })
		}
	case openComment:
		l.comment(start)
	case openLineStatement:
		l.tag(start, tokenBlockStart, tokenBlockEnd, l.closeLine)
	case openLineComment:
		line, _, _ := strings.Cut(l.text[l.at:], "\n")
		l.at += len(line)
	}
}

// textBefore emits the text up to an opening, stripped as the opening asks, and moves past the opening and its sign.
func (l *lexer) textBefore(opening span, mayLstrip bool) {
	text, from := l.text[l.at:opening.start], l.at
	l.at = opening.end
	switch {
	case l.take("-"):
		text = strings.TrimRightFunc(text, isSpace)
	case l.take("+"):
	case l.LstripBlocks && mayLstrip:
		line := strings.LastIndexByte(text, '\n') + 1
		if l.startsLine(from+line) && strings.TrimFunc(text[line:], isSpace) == "" {
			text = text[:line]
		}
	}
	l.emitText(text)
}

func (l *lexer) emitText(text string) {
	if text != "" {
		l.tokens = append(l.tokens, token{kind: tokenText, text: l.withNewlines(text), span: span{l.at, l.at}})
	}
}

func (l *lexer) withNewlines(text string) string { return strings.ReplaceAll(text, "\n", l.Newline) }

func (l *lexer) take(marks ...string) bool {
	at := l.at
	for _, mark := range marks {
		if !strings.HasPrefix(l.text[at:], mark) {
			return false
		}
		at += len(mark)
	}
	l.at = at
	return true
}

func (l *lexer) skipSpace() { l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[l.at:], isSpace)) }

func (l *lexer) closePrint() bool { return l.closeStripping(l.VariableEnd) || l.take(l.VariableEnd) }

func (l *lexer) closeStripping(mark string) bool {
	if !l.take("-", mark) {
		return false
	}
	l.skipSpace()
	return true
}

// close takes the end of a block or a comment.
func (l *lexer) close(mark string) bool {
	if l.take("+", mark) || l.closeStripping(mark) {
		return true
	}
	if !l.take(mark) {
		return false
	}
	if l.TrimBlocks {
		l.take("\n")
	}
	return true
}

func (l *lexer) closeLine() bool {
	from := l.at
	l.skipSpace()
	if l.at == len(l.text) {
		return true
	}
	last := strings.LastIndexByte(l.text[from:l.at], '\n')
	l.at = from + last + 1
	return last >= 0
}

func (l *lexer) tag(start span, first, last tokenKind, closed func() bool) {
	index := len(l.tokens)
	l.tokens = append(l.tokens, token{kind: first, span: start})
	l.tagBody(start, l.RawStrings && first == tokenPrintStart, closed)
	l.tokens[index].end = l.at
	l.tokens = append(l.tokens, token{kind: last, span: span{l.at, l.at}})
}

func (l *lexer) comment(start span) {
	offset := strings.Index(l.text[l.at:], l.CommentEnd)
	if offset < 0 {
		failAt(span{start.start, len(l.text)}, "Missing end of comment tag")
	}
	l.at += offset
	if offset > 0 && slices.Contains([]byte("+-"), l.text[l.at-1]) {
		l.at--
	}
	l.close(l.CommentEnd)
}

// word takes a word and the space around it.
func (l *lexer) word(word string) bool {
	l.skipSpace()
	found := l.take(word)
	l.skipSpace()
	return found
}

// raw takes a whole raw block, if one starts here.
func (l *lexer) raw(start span) bool {
	from := l.at
	if !l.word("raw") || !l.closeStripping(l.BlockEnd) && !l.take(l.BlockEnd) {
		l.at = from
		return false
	}
	for content := l.at; ; {
		end := l.search(openBlock)
		if end.start > len(l.text) {
			failAt(span{start.start, content}, "Missing end of raw directive")
		}
		l.at = end.end
		_ = l.take("-") || l.take("+")
		if l.word("endraw") && l.close(l.BlockEnd) {
			after := l.at
			l.at = content
			l.textBefore(end, true)
			l.at = after
			return true
		}
		l.at = end.start + 1
	}
}
