package jinja

import (
	"slices"
	"strings"
)

func (p *parser) macroStatement() statement {
	s := &setStatement{site: p.site, target: target{name: p.assignableName()}}
	p.declare(s.target)
	definition := &macroDefinition{name: s.target.name}
	p.expect("(")
	p.parameters(definition)
	p.macroBody(definition, "endmacro")
	s.value = definition
	return s
}

func (p *parser) callStatement() statement {
	s := &printStatement{site: p.site}
	definition := &macroDefinition{name: "caller"}
	if p.accept("(") {
		p.parameters(definition)
	}
	invocation, ok := p.expression().(*call)
	if !ok {
		p.fail("expected a call")
	}
	p.macroBody(definition, "endcall")
	invocation.args.names = append(invocation.args.names, "caller")
	invocation.args.named = append(invocation.args.named, definition)
	s.value = invocation
	return s
}

func (p *parser) parameters(definition *macroDefinition) {
	hasDefault := false
	p.commaList(")", func() {
		name := p.assignableName()
		if slices.Contains(definition.parameters, name) {
			p.fail("duplicate argument '%s'", name)
		}
		var initial expression
		if p.accept("=") {
			initial, hasDefault = p.expression(), true
		} else if hasDefault {
			p.fail("non-default argument follows default argument")
		}
		definition.parameters = append(definition.parameters, name)
		definition.defaults = append(definition.defaults, initial)
	})
}

func (p *parser) macroBody(definition *macroDefinition, end string) {
	locals := len(p.locals)
	p.locals = append(p.locals, definition.parameters...)
	p.macros = append(p.macros, definition)
	definition.body, _ = p.scope(false, end)
	p.macros, p.locals = p.macros[:len(p.macros)-1], p.locals[:locals]
}

func (p *parser) blockStatement() statement {
	s := &blockStatement{site: p.site, name: p.name(), scoped: p.accept("scoped"), required: p.accept("required"), topLevel: !p.nested}
	if p.template.blocks == nil {
		p.template.blocks = map[string]*blockStatement{}
	} else if p.template.blocks[s.name] != nil {
		p.fail("block '%s' defined twice", s.name)
	}
	p.template.blocks[s.name] = s
	outer := p.locals
	p.locals = []string{"super", "self"}
	s.body, _ = p.scope(false, "endblock")
	p.locals = outer
	p.accept(s.name)
	for _, inner := range s.body {
		if text, ok := inner.(*literalText); s.required && (!ok || strings.TrimFunc(text.value.(string), isSpace) != "") {
			failAt(s.site.tag, "Required blocks can only contain comments or whitespace")
		}
	}
	return s
}

func (p *parser) loadStatement(word string) statement {
	ref := reference{site: p.site, name: p.expression()}
	use := Use{Name: word, Args: []any{literalOf(ref.name)}, Guarded: p.guarded || p.isAny("ignore"), site: ref.site}
	p.template.Usage.Loads = append(p.template.Usage.Loads, use)
	switch word {
	case "extends":
		if p.nested {
			p.fail("cannot use extend from a non top-level scope")
		}
		return &extendsStatement{ref}
	case "include":
		ref.optional = p.acceptPair("ignore", "missing")
		ref.withContext = p.contextChoice(true)
		return &includeStatement{ref}
	case "import":
		p.expect("as")
		s := &importStatement{reference: ref, alias: p.assignableName()}
		s.withContext = p.contextChoice(false)
		p.locals = append(p.locals, s.alias)
		return s
	}
	return p.fromStatement(ref)
}

func (p *parser) contextChoice(otherwise bool) bool {
	return p.acceptPair("with", "context") || !p.acceptPair("without", "context") && otherwise
}

func (p *parser) fromStatement(ref reference) statement {
	s := &importStatement{reference: ref}
	p.expect("import")
	for more := true; more && (!p.isAny("with", "without") || !p.ahead().is("context")); more = p.accept(",") {
		name := p.assignableName()
		if strings.HasPrefix(name, "_") {
			p.fail("names starting with an underline can not be imported")
		}
		alias := name
		if p.accept("as") {
			alias = p.assignableName()
		}
		s.names = append(s.names, [2]string{name, alias})
		p.locals = append(p.locals, alias)
	}
	s.withContext = p.contextChoice(false)
	return s
}
