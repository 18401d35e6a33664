// Package jmespath evaluates JMESPath queries on values.
// The usual Go library works on unordered maps and floats, which would reorder keys and turn 80 into 80.0.
package jmespath

import (
	"fmt"

	"hoist/runner/internal/base/value"
)

// An expr computes a value from the current one.
type expr func(current any) (any, error)

// Search applies a query to plain data.
func Search(query string, data any) (any, error) {
	tokens, err := lex(query)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	run := p.expression(0)
	p.expect(kindEnd)
	if p.err != nil {
		return nil, p.err
	}
	return run(data)
}

// A parser keeps its first error, and from then on sees only the end of the query.
type parser struct {
	tokens []token
	depth  int
	err    error
}

// How tightly each token binds what stands before it. One below stopsProjection ends a projection.
const (
	stopsProjection = 10
	powerStar       = 20
	powerNot        = 45
)

var power = map[string]int{"|": 1, "||": 2, "&&": 3, "==": 5, "!=": 5, "<": 5, "<=": 5, ">": 5, ">=": 5, "[]": 9, "[?": 21, ".": 40, "[": 55}

func (p *parser) peek(ahead int) string { return p.tokens[min(ahead, len(p.tokens)-1)].kind }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != kindEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) take(kind string) bool { return p.peek(0) == kind && p.next().kind == kind }

func (p *parser) expect(kind string) {
	if !p.take(kind) {
		p.fail(p.next(), "expected "+kind)
	}
}

func (p *parser) fail(at token, problem string) expr {
	if p.err == nil {
		p.err = fmt.Errorf("%s, but found %s at column %d", problem, at.kind, at.offset+1)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return identity
}

func (p *parser) expression(above int) expr {
	p.depth++
	if p.depth > value.MaxDepth {
		return p.fail(p.next(), "expected less nesting")
	}
	left := p.prefix(p.next())
	for power[p.peek(0)] > above {
		left = p.infix(left, p.next())
	}
	p.depth--
	return left
}

func (p *parser) prefix(t token) expr {
	switch t.kind {
	case kindLiteral:
		return constant(t.value)
	case kindName, kindQuoted:
		if t.kind == kindName && p.take("(") {
			return call(value.Str(t.value), p.list(")"))
		}
		return field(value.Str(t.value))
	case "@":
		return identity
	case "*":
		return pipe(mapValues, project(p.projected(powerStar)))
	case "!":
		return pipe(p.expression(powerNot), func(v any) (any, error) { return !truthy(v), nil })
	case "&":
		return constant(p.expression(0))
	case "(":
		defer p.expect(")")
		return p.expression(0)
	case "{":
		return p.selectMap()
	case "[":
		if kind := p.peek(0); kind != kindNumber && kind != ":" && (kind != "*" || p.peek(1) != "]") {
			return p.selectList()
		}
		return p.subscript()
	case "[]", "[?":
		return p.infix(identity, t)
	}
	return p.fail(t, "expected an expression")
}

func (p *parser) infix(left expr, t token) expr {
	own := power[t.kind]
	switch t.kind {
	case ".":
		if p.take("*") {
			return pipe(left, mapValues, project(p.projected(own)))
		}
		return pipe(left, p.afterDot(own))
	case "|":
		return pipe(left, p.expression(own))
	case "||", "&&":
		return shortCircuit(left, p.expression(own), t.kind == "||")
	case "[]":
		return pipe(left, flatten, project(p.projected(own)))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return pipe(left, keepIf(condition), project(p.projected(own)))
	case "[":
		return pipe(left, p.subscript())
	}
	return comparison(t.kind, left, p.expression(own))
}

// projected reads what a projection applies to each element.
func (p *parser) projected(above int) expr {
	switch {
	case power[p.peek(0)] < stopsProjection:
		return identity
	case p.take("."):
		return p.afterDot(above)
	}
	return p.expression(above)
}

func (p *parser) afterDot(above int) expr {
	switch kind := p.peek(0); {
	case kind == kindName || kind == kindQuoted || kind == "*":
		return p.expression(above)
	case p.take("["):
		return p.selectList()
	case p.take("{"):
		return p.selectMap()
	}
	return p.fail(p.next(), "expected a name after the dot")
}

// subscript reads an index, a slice or a star, and the closing bracket.
func (p *parser) subscript() expr {
	if p.take("*") {
		p.expect("]")
		return project(p.projected(powerStar))
	}
	var bounds [3]any
	count := 0
	for count < len(bounds) && (count == 0 || p.take(":")) {
		if p.peek(0) == kindNumber {
			bounds[count] = p.next().value
		}
		count++
	}
	if count == 1 && bounds[0] == nil {
		return p.fail(p.next(), "expected an index")
	}
	p.expect("]")
	if count == 1 {
		return index(bounds[0].(int))
	}
	return pipe(slice(bounds[:]), project(p.projected(powerStar)))
}

func (p *parser) list(closing string) []expr {
	var items []expr
	for more := p.peek(0) != closing; more; more = p.take(",") {
		items = append(items, p.expression(0))
	}
	p.expect(closing)
	return items
}

func (p *parser) selectList() expr {
	return selectAll(p.list("]"), func(items []any) any { return value.NewList(items...) })
}

func (p *parser) selectMap() expr {
	var pairs []expr
	for more := true; more; more = p.take(",") {
		key := p.next()
		if key.kind != kindName && key.kind != kindQuoted {
			return p.fail(key, "expected a key")
		}
		p.expect(":")
		pairs = append(pairs, constant(key.value), p.expression(0))
	}
	p.expect("}")
	return selectAll(pairs, func(items []any) any { return value.NewMap(items...) })
}
