package jinja

import (
	"errors"
	"html"
	"strings"

	"hoist/runner/internal/base/value"
)

// expression is a node that gives a value. The value is never pending, and may be an *Undefined.
type expression interface {
	eval(f *frame) (any, error)
}

type (
	constant struct {
		value any
		// embedded is set for a string that holds a template.
		embedded bool
	}
	variable struct{ name string }
	member   struct {
		owner expression
		name  string
	}
	subscript   struct{ owner, key expression }
	sliceBounds [3]expression
	sequence    struct {
		items []expression
		tuple bool
	}
	dictionary  [][2]expression
	conditional struct{ test, then, otherwise expression }
	logical     struct {
		left, right expression
		// stopOn is the truth of left that decides the result: true for `or`.
		stopOn bool
	}
	negation struct{ operand expression }
	sign     struct {
		operator string
		operand  expression
	}
	binary struct {
		left     expression
		operator string
		right    expression
	}
	concatenation []expression
	comparison    struct {
		first expression
		links []comparisonLink
	}
	comparisonLink struct {
		operator string
		operand  expression
	}
	// capture is the output of statements, as in a set block.
	capture struct{ body body }
)

func (e *constant) eval(f *frame) (any, error) {
	if e.embedded && f.run.ExpandLiterals {
		return e.expand(f)
	}
	return e.value, nil
}

func (e *constant) expand(f *frame) (any, error) {
	return f.run.settle(f.run.Host.Expand(e.value.(string), f.run.site.pos()), nil)
}

func (e *variable) eval(f *frame) (any, error) { return f.run.settle(f.get(e.name), nil) }

func (e *member) eval(f *frame) (any, error) {
	owner, err := e.owner.eval(f)
	if err != nil {
		return nil, err
	}
	v := GetAttr(owner, e.name)
	if IsMissing(v) {
		v = f.run.specialAttribute(owner, e.name, v)
	}
	return f.run.settle(v, nil)
}

func (e *subscript) eval(f *frame) (any, error) {
	owner, err := e.owner.eval(f)
	if err != nil {
		return nil, err
	}
	key, err := e.key.eval(f)
	if err != nil {
		return nil, err
	}
	var part any
	if _, isSlice := e.key.(*sliceBounds); isSlice {
		part, err = Slice(owner, key.(value.Tuple))
	} else {
		part, err = f.run.settle(GetItem(owner, key), nil)
	}
	if isLeaf(owner) && watches(f.run.Observer, "[]") {
		f.run.observe("[]", part, owner)
	}
	return part, err
}

func (e *sliceBounds) eval(f *frame) (_ any, err error) {
	bounds := make(value.Tuple, len(e))
	for i, bound := range e {
		if bound != nil && err == nil {
			bounds[i], err = bound.eval(f)
		}
	}
	return bounds, err
}

func (e *sequence) eval(f *frame) (any, error) { return e.build(f, expression.eval) }

func (e *sequence) build(f *frame, eval func(expression, *frame) (any, error)) (_ any, err error) {
	items := make([]any, len(e.items))
	for i, element := range e.items {
		items[i], err = eval(element, f)
		if err != nil {
			return nil, err
		}
	}
	if e.tuple {
		return value.Tuple(items), nil
	}
	return value.NewList(items...), nil
}

func (e dictionary) eval(f *frame) (any, error) { return e.build(f, expression.eval) }

func (e dictionary) build(f *frame, eval func(expression, *frame) (any, error)) (any, error) {
	m := value.NewMap()
	for _, pair := range e {
		key, err := pair[0].eval(f)
		if err != nil {
			return nil, err
		}
		v, err := eval(pair[1], f)
		if err != nil {
			return nil, err
		}
		key, err = asKey(key)
		if err != nil {
			return nil, err
		}
		m.SetKey(key, v)
	}
	return m, nil
}

func asKey(v any) (any, error) {
	key, err := Plain(v)
	if err != nil {
		return nil, err
	}
	return key, CheckHashable(key)
}

func holds(e expression, f *frame) (bool, error) {
	v, err := e.eval(f)
	if err != nil {
		return false, err
	}
	return Truth(v)
}

func (e *conditional) eval(f *frame) (any, error) { return e.choose(f, expression.eval) }

func (e *conditional) choose(f *frame, eval func(expression, *frame) (any, error)) (any, error) {
	switch chosen, err := holds(e.test, f); {
	case err != nil:
		return nil, err
	case chosen:
		return eval(e.then, f)
	case e.otherwise != nil:
		return eval(e.otherwise, f)
	}
	return &Undefined{blank: true, message: "the inline if-expression evaluated to false and has no else", site: f.run.site}, nil
}

func (e *logical) eval(f *frame) (any, error) {
	left, err := e.left.eval(f)
	if err != nil {
		return nil, err
	}
	if truth, err := Truth(left); err != nil || truth == e.stopOn {
		return left, err
	}
	return e.right.eval(f)
}

func (e *negation) eval(f *frame) (any, error) {
	truth, err := holds(e.operand, f)
	return !truth, err
}

func (e *sign) eval(f *frame) (any, error) {
	v, err := e.operand.eval(f)
	if err != nil {
		return nil, err
	}
	return applySign(e.operator, v)
}

func (e *binary) eval(f *frame) (any, error) {
	left, err := e.left.eval(f)
	if err != nil {
		return nil, err
	}
	right, err := e.right.eval(f)
	if err != nil {
		return nil, err
	}
	result, err := Arithmetic(e.operator, left, right)
	if err == nil && watches(f.run.Observer, e.operator) {
		f.run.observeArithmetic(e.operator, result, left, right)
	}
	return result, err
}

func (e concatenation) eval(f *frame) (any, error) {
	escaping := false
	var out strings.Builder
	var pieces []string // as they were given, if they are watched
	for _, part := range e {
		v, err := part.eval(f)
		if err != nil {
			return nil, err
		}
		text, err := Str(v)
		if err != nil {
			return nil, err
		}
		if watches(f.run.Observer, "~") {
			pieces = append(pieces, text)
			f.run.observePrinted(text, v)
		}
		if safe := f.run.autoescape && is[markup](v); safe && !escaping { // one safe part has all the others escaped
			before := html.EscapeString(out.String())
			out.Reset()
			out.WriteString(before)
			escaping = true
		} else if escaping && !safe {
			text = html.EscapeString(text)
		}
		if out.Len()+len(text) > MaxText {
			return nil, errTextTooLong()
		}
		out.WriteString(text)
	}
	if escaping && pieces != nil {
		f.run.observe("~", out.String(), value.Strings(pieces))
	} else if f.run.watchesJoins() {
		f.run.Observer.Joined(pieces)
	}
	if escaping {
		return markup(out.String()), nil
	}
	return out.String(), nil
}

func (e *comparison) eval(f *frame) (any, error) {
	left, err := e.first.eval(f)
	if err != nil {
		return nil, err
	}
	for _, link := range e.links {
		right, err := link.operand.eval(f)
		if err != nil {
			return nil, err
		}
		if ok, err := relate(link.operator, left, right); !ok || err != nil {
			return false, err
		}
		left = right
	}
	return true, nil
}

// relate applies a comparison operator.
func relate(operator string, left, right any) (bool, error) {
	switch operator {
	case "==", "!=":
		same, err := Equal(left, right)
		return same == (operator == "=="), err
	case "in", "not in":
		found, err := Contains(right, left)
		return found == (operator == "in"), err
	}
	order, err := compare(operator, left, right)
	switch {
	case errors.Is(err, errUnordered):
		return false, nil
	case order == 0:
		return len(operator) == 2, err
	}
	return order < 0 == (operator[0] == '<'), err
}

func (e *capture) eval(f *frame) (any, error) {
	tag := f.run.site
	v, err := f.run.captured(func(out *output) error { return e.body.exec(f.inner(), out) })
	if err == nil {
		f.run.site = tag
	}
	return v, err
}
