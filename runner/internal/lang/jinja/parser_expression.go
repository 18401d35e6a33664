package jinja

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// expression reads anything but a bare tuple.
func (p *parser) expression() expression {
	p.descend()
	usage := &p.template.Usage
	filters, tests, guarded := len(usage.Filters), len(usage.Tests), p.guarded
	e := p.or()
	for p.accept("if") {
		p.guarded = true
		guard(usage.Filters[filters:])
		guard(usage.Tests[tests:])
		choice := &conditional{then: e, test: p.or()}
		if p.accept("else") {
			choice.otherwise = p.expression()
		}
		e = choice
	}
	p.guarded = guarded
	p.depth--
	return e
}

func guard(uses []Use) {
	for i := range uses {
		uses[i].Guarded = true
	}
}

func (p *parser) or() expression {
	e := p.and()
	for p.accept("or") {
		e = &logical{left: e, right: p.and(), stopOn: true}
	}
	return e
}

func (p *parser) and() expression {
	e := p.not()
	for p.accept("and") {
		e = &logical{left: e, right: p.not()}
	}
	return e
}

func (p *parser) not() expression {
	if !p.accept("not") {
		return p.comparison()
	}
	p.descend()
	e := &negation{p.not()}
	p.depth--
	return e
}

func (p *parser) comparison() expression {
	first := p.sum()
	var links []comparisonLink
	for {
		switch {
		case p.acceptPair("not", "in"):
			links = append(links, comparisonLink{"not in", p.sum()})
		case p.isAny("==", "!=", "<", "<=", ">", ">=", "in"):
			links = append(links, comparisonLink{p.advance().text, p.sum()})
		case links == nil:
			return first
		default:
			return &comparison{first, links}
		}
	}
}

func (p *parser) isAny(texts ...string) bool { return slices.ContainsFunc(texts, p.is) }

func (p *parser) leftAssociative(operand func() expression, operators ...string) expression {
	e := operand()
	for p.isAny(operators...) {
		e = &binary{left: e, operator: p.advance().text, right: operand()}
	}
	return e
}

func (p *parser) sum() expression { return p.leftAssociative(p.concatenation, "+", "-") }

func (p *parser) concatenation() expression {
	e := p.product()
	if !p.is("~") {
		return e
	}
	parts := concatenation{e}
	for p.accept("~") {
		parts = append(parts, p.product())
	}
	return parts
}

func (p *parser) product() expression { return p.leftAssociative(p.power, "*", "/", "//", "%") }

func (p *parser) power() expression { return p.leftAssociative(p.filtered, "**") }

func (p *parser) filtered() expression {
	for e := p.signed(); ; {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		case p.is("("):
			e = &call{e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) signed() expression {
	if !p.isAny("-", "+") {
		return p.postfix(p.primary())
	}
	p.descend()
	e := &sign{operator: p.advance().text, operand: p.signed()}
	p.depth--
	return e
}

func (p *parser) primary() expression {
	switch t := p.current(); {
	case t.kind == tokenName:
		p.advance()
		if v, ok := keywordValue(t.text); ok {
			return &constant{value: v}
		}
		return &variable{t.text}
	case t.kind == tokenLiteral:
		return p.literal()
	case p.accept("("):
		var e expression = &sequence{tuple: true}
		if !p.is(")") {
			e = p.tuple(p.expression)
		}
		p.expect(")")
		return e
	case p.accept("["):
		list := &sequence{}
		p.commaList("]", func() { list.items = append(list.items, p.expression()) })
		return list
	case p.accept("{"):
		var pairs dictionary
		p.commaList("}", func() {
			key := p.expression()
			p.expect(":")
			pairs = append(pairs, [2]expression{key, p.expression()})
		})
		return pairs
	}
	p.fail("expected an expression, got %s", p.current().describe())
	return nil
}

func keywordValue(name string) (any, bool) {
	switch name {
	case "true", "True":
		return true, true
	case "false", "False":
		return false, true
	}
	return nil, name == "none" || name == "None"
}

func (p *parser) literal() expression {
	v := p.advance().literal
	text, isText := v.(string)
	if !isText {
		return &constant{value: v}
	}
	parts := []string{text}
	for text, isText = p.current().literal.(string); isText; text, isText = p.current().literal.(string) {
		parts = append(parts, text)
		p.advance()
	}
	text = strings.Join(parts, "")
	embedded := value.HasMarkers(text)
	if embedded {
		p.template.Usage.Embedded = append(p.template.Usage.Embedded, text)
	}
	return &constant{text, embedded}
}

// tuple reads one item, or several with commas.
func (p *parser) tuple(item func() expression, endWords ...string) expression {
	first := item()
	if !p.is(",") {
		return first
	}
	tuple := &sequence{items: []expression{first}, tuple: true}
	for p.accept(",") && !p.atTupleEnd() && !p.isAny(endWords...) {
		tuple.items = append(tuple.items, item())
	}
	return tuple
}

func (p *parser) atTupleEnd() bool {
	kind := p.current().kind
	return kind == tokenPrintEnd || kind == tokenBlockEnd || p.is(")")
}

// postfix reads the attributes, subscripts and calls that follow a primary.
func (p *parser) postfix(e expression) expression {
	root, outside := e.(*variable)
	outside = outside && p.read(root.name)
	var path []any
	for more := true; more; {
		switch {
		case p.accept("."):
			if index, ok := p.current().literal.(int); ok {
				p.advance()
				e, path = &subscript{e, &constant{value: index}}, append(path, index)
			} else {
				name := p.name()
				e, path = &member{e, name}, append(path, name)
			}
		case p.accept("["):
			key := p.tuple(p.key)
			p.expect("]")
			e, path = &subscript{e, key}, append(path, literalOf(key))
		case p.is("("):
			args := p.arguments()
			if outside && path == nil {
				p.template.Usage.Calls = append(p.template.Usage.Calls, p.use(root.name, args))
			}
			e = &call{e, args}
		default:
			more = false
		}
	}
	if outside {
		p.template.Usage.Reads = append(p.template.Usage.Reads, Read{root.name, path})
	}
	return e
}

// key reads an index or a slice.
func (p *parser) key() expression {
	var bounds sliceBounds
	if !p.is(":") {
		bounds[0] = p.expression()
		if !p.is(":") {
			return bounds[0]
		}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.isAny(":", "]", ",") {
			bounds[i] = p.expression()
		}
	}
	return &bounds
}

func (p *parser) arguments() *arguments {
	args := &arguments{}
	if !p.accept("(") {
		return args
	}
	p.commaList(")", func() {
		valid := args.doubleStar == nil
		switch {
		case p.accept("*"):
			valid = valid && args.star == nil
			args.star = p.expression()
		case p.accept("**"):
			args.doubleStar = p.expression()
		case p.current().kind == tokenName && p.ahead().is("="):
			name := p.name()
			p.advance()
			valid = valid && !slices.Contains(args.names, name)
			args.names, args.named = append(args.names, name), append(args.named, p.expression())
		default:
			valid = valid && args.star == nil && args.names == nil
			args.positional = append(args.positional, p.expression())
		}
		if !valid {
			p.fail("invalid syntax for function call expression")
		}
	})
	return args
}

func (p *parser) filter(input expression) expression {
	e := &application{input: input, name: p.dottedName(), args: p.arguments()}
	p.template.Usage.Filters = append(p.template.Usage.Filters, p.use(e.name, e.args))
	return e
}

func (p *parser) test(input expression) expression {
	negated := p.accept("not")
	e := &application{input: input, name: p.dottedName(), isTest: true}
	bare := !p.is("(")
	e.args = p.arguments()
	if kind := p.current().kind; bare && (kind == tokenName || kind == tokenLiteral || p.isAny("[", "{")) && !p.isAny("else", "or", "and") {
		if p.is("is") {
			p.fail("You cannot chain multiple tests with is")
		}
		e.args.positional = []expression{p.postfix(p.primary())}
	}
	p.template.Usage.Tests = append(p.template.Usage.Tests, p.use(e.name, e.args))
	if negated {
		return &negation{e}
	}
	return e
}
