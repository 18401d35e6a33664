package jinja

import (
	"slices"
	"strings"
)

// parser is a recursive descent over tokens. It records the template's Usage as it goes.
type parser struct {
	syntax   *Syntax
	template *Template
	tokens   []token
	at       int
	depth    int
	// site is the tag being read.
	site site
	// locals are the names that are surely set at this point.
	locals []string
	// macros are the definitions that are open, outermost first.
	macros []*macroDefinition

	guarded, inLoop, nested bool
}

func (p *parser) current() *token { return &p.tokens[p.at] }

func (p *parser) ahead() *token { return &p.tokens[min(p.at+1, len(p.tokens)-1)] }

func (p *parser) advance() *token {
	t := p.current()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

// is reports whether the token is the given name or operator.
func (t *token) is(text string) bool {
	return t.text == text && (t.kind == tokenName || t.kind == tokenOperator)
}

func (t *token) describe() string {
	switch t.kind {
	case tokenEnd:
		return "end of template"
	case tokenPrintEnd:
		return "end of print statement"
	case tokenBlockEnd:
		return "end of statement block"
	}
	return "'" + t.text + "'"
}

func (p *parser) is(text string) bool { return p.current().is(text) }

func (p *parser) accept(text string) bool {
	found := p.is(text)
	if found {
		p.advance()
	}
	return found
}

// acceptPair takes two words, if both are there.
func (p *parser) acceptPair(first, second string) bool {
	return p.ahead().is(second) && p.accept(first) && p.accept(second)
}

func (p *parser) fail(format string, args ...any) { failAt(p.site.tag, format, args...) }

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail("expected '%s', got %s", text, p.current().describe())
	}
}

func (p *parser) expectKind(kind tokenKind) {
	if p.current().kind != kind {
		p.fail("expected %s, got %s", (&token{kind: kind}).describe(), p.current().describe())
	}
	p.advance()
}

func (p *parser) name() string {
	if p.current().kind != tokenName {
		p.fail("expected a name, got %s", p.current().describe())
	}
	return p.advance().text
}

func (p *parser) dottedName() string {
	parts := []string{p.name()}
	for p.accept(".") {
		parts = append(parts, p.name())
	}
	return strings.Join(parts, ".")
}

// commaList reads items up to a closing bracket.
func (p *parser) commaList(closing string, item func()) {
	for !p.accept(closing) {
		item()
		if !p.is(closing) {
			p.expect(",")
		}
	}
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxNesting {
		p.fail("the template is nested more than %d levels deep", maxNesting)
	}
}

// read notes that a name is read, and reports whether it may come from outside the template.
func (p *parser) read(name string) bool {
	special := false
	for _, macro := range p.macros {
		special = macro.noteRead(name) || special
	}
	return !special && !slices.Contains(p.locals, name)
}
