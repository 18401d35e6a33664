package jinja

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
)

var statementNames = []string{"for", "if", "set", "with", "filter", "autoescape", "print", "macro", "call", "block", "extends", "include", "import", "from"}

// statements reads up to one of the end words, which it takes and returns. With none, it reads to the end.
func (p *parser) statements(ends ...string) (statements body, end string) {
	opener := p.site
	for {
		t := p.advance()
		p.site.tag = t.span
		switch t.kind {
		case tokenText:
			statements = append(statements, &literalText{t.text})
		case tokenPrintStart:
			statements = append(statements, &printStatement{p.site, p.tuple(p.expression)})
			p.expectKind(tokenPrintEnd)
		case tokenBlockStart:
			word := p.name()
			if slices.Contains(ends, word) {
				return statements, word
			}
			statements = append(statements, p.statement(word, ends))
			p.expectKind(tokenBlockEnd)
		default:
			if len(ends) > 0 {
				failAt(opener.tag, "Unexpected end of template: '%s' is missing", ends[len(ends)-1])
			}
			return statements, ""
		}
	}
}

// branch reads the rest of a tag and the statements that it opens. What they set is not surely set afterwards.
func (p *parser) branch(ends ...string) (body, string) {
	p.accept(":")
	p.expectKind(tokenBlockEnd)
	p.descend()
	locals := len(p.locals)
	statements, end := p.statements(ends...)
	p.locals = p.locals[:locals]
	p.depth--
	return statements, end
}

// scope is branch for statements that have variables of their own.
func (p *parser) scope(inLoop bool, ends ...string) (body, string) {
	outerGuarded, outerLoop, outerNested := p.guarded, p.inLoop, p.nested
	p.guarded, p.inLoop, p.nested = false, inLoop, true
	statements, end := p.branch(ends...)
	p.guarded, p.inLoop, p.nested = outerGuarded, outerLoop, outerNested
	return statements, end
}

func (p *parser) statement(word string, awaited []string) statement {
	switch word {
	case "for":
		return p.forStatement()
	case "if":
		return p.ifStatement()
	case "set":
		return p.setStatement()
	case "with":
		return p.withStatement()
	case "filter":
		s := &printStatement{site: p.site}
		s.value = p.captured(true, "endfilter")
		return s
	case "autoescape":
		s := &autoescapeStatement{site: p.site, enabled: p.expression()}
		s.body, _ = p.scope(p.inLoop, "endautoescape")
		return s
	case "print":
		return p.printStatement()
	case "macro":
		return p.macroStatement()
	case "call":
		return p.callStatement()
	case "block":
		return p.blockStatement()
	case "extends", "include", "import", "from":
		return p.loadStatement(word)
	}
	return p.extensionStatement(word, awaited)
}

func (p *parser) extensionStatement(word string, awaited []string) statement {
	unknown := syntaxError{at: p.site.tag, msg: fmt.Sprintf("Encountered unknown tag '%s'", word)}
	switch jump := word == "break" || word == "continue"; {
	case word == "do" && p.syntax.Do:
		return &doStatement{p.site, p.tuple(p.expression)}
	case word == "do":
		unknown.hint = "It needs the extension jinja2.ext.do. Without it, write {% set _ = ... %}."
	case jump && !p.syntax.LoopControls:
		unknown.hint = "It needs the extension jinja2.ext.loopcontrols."
	case jump && !p.inLoop:
		p.fail("'%s' is outside a loop", word)
	case word == "break":
		return jumpStatement{errBreak}
	case jump:
		return jumpStatement{errContinue}
	default:
		unknown.hint = diag.Suggest(word, slices.Concat(statementNames, awaited))
		if len(awaited) > 0 {
			unknown.msg += ": the open block awaits '" + strings.Join(awaited, "' or '") + "'"
		}
	}
	panic(unknown)
}

func (p *parser) printStatement() statement {
	var prints body
	for p.current().kind != tokenBlockEnd {
		if prints != nil {
			p.expect(",")
		}
		prints = append(prints, &printStatement{p.site, p.expression()})
	}
	return prints
}

func (p *parser) ifStatement() statement {
	guarded := p.guarded
	p.guarded = true
	s := &ifStatement{}
	end := "elif"
	for end == "elif" {
		next := ifBranch{site: p.site, test: p.tuple(p.or)}
		next.body, end = p.branch("elif", "else", "endif")
		s.branches = append(s.branches, next)
	}
	if end == "else" {
		s.otherwise, _ = p.branch("endif")
	}
	p.guarded = guarded
	return s
}

func (p *parser) forStatement() statement {
	s := &forStatement{site: p.site, target: p.target(false)}
	p.expect("in")
	s.items = p.tuple(p.or, "recursive")
	locals := len(p.locals)
	p.declare(s.target)
	if slices.Contains(p.locals[locals:], "loop") {
		p.fail("Can't assign to special loop variable in for-loop target")
	}
	if p.accept("if") {
		s.filter = p.expression()
	}
	s.recursive = p.accept("recursive")
	p.locals = append(p.locals, "loop")
	var end string
	s.body, end = p.scope(true, "else", "endfor")
	p.locals = p.locals[:locals]
	if end == "else" {
		s.otherwise, _ = p.scope(p.inLoop, "endfor")
	}
	return s
}

func (p *parser) setStatement() statement {
	s := &setStatement{site: p.site, target: p.target(true)}
	if p.accept("=") {
		s.value = p.tuple(p.expression)
	} else {
		s.value = p.captured(false, "endset")
	}
	p.declare(s.target)
	return s
}

// captured reads a chain of filters, and the statements whose output they are applied to.
func (p *parser) captured(startsWithFilter bool, end string) expression {
	inner := &capture{}
	var e expression = inner
	for ; startsWithFilter || p.accept("|"); startsWithFilter = false {
		e = p.filter(e)
	}
	inner.body, _ = p.scope(false, end)
	return e
}

func (p *parser) withStatement() statement {
	s := &withStatement{site: p.site}
	for p.current().kind != tokenBlockEnd {
		if s.targets != nil {
			p.expect(",")
		}
		s.targets = append(s.targets, p.target(false))
		p.expect("=")
		s.values = append(s.values, p.expression())
	}
	locals := len(p.locals)
	p.declare(target{parts: s.targets})
	s.body, _ = p.scope(p.inLoop, "endwith")
	p.locals = p.locals[:locals]
	return s
}

// target reads what is assigned to: a name, a namespace's attribute, or a tuple of them.
func (p *parser) target(allowAttribute bool) target {
	p.descend()
	defer func() { p.depth-- }()
	first := p.singleTarget(allowAttribute)
	if !p.is(",") {
		return first
	}
	tuple := target{parts: []target{first}}
	for p.accept(",") && !p.atTupleEnd() && !p.is("in") {
		tuple.parts = append(tuple.parts, p.singleTarget(allowAttribute))
	}
	return tuple
}

func (p *parser) singleTarget(allowAttribute bool) target {
	if p.accept("(") {
		inner := p.target(false)
		p.expect(")")
		return inner
	}
	t := target{name: p.assignableName()}
	if allowAttribute && p.accept(".") {
		t.attribute = p.name()
	}
	return t
}

func (p *parser) assignableName() string {
	name := p.name()
	if _, reserved := keywordValue(name); reserved {
		p.fail("can't assign to '%s'", name)
	}
	return name
}

func (p *parser) declare(t target) {
	if t.name != "" && t.attribute == "" {
		p.locals = append(p.locals, t.name)
	}
	for _, part := range t.parts {
		p.declare(part)
	}
}
