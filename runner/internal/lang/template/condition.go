package template

import (
	"fmt"
	"math/big"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Condition evaluates one entry of when, until, changed_when, failed_when or that.
// A result that is not a boolean counts by its truth, with a warning.
func (t *Templar) Condition(v any, pos diag.Pos) (bool, error) {
	if b, ok := v.(bool); ok {
		return b, nil
	}
	if text, ok := value.Text(v); v == nil || ok && strings.TrimSpace(text) == "" {
		t.Deprecate("An empty conditional counts as true. ansible-core 2.19 and later refuse it.", pos)
		return true, nil
	}
	divergences, mark := t.divergences, t.journal.begin()
	defer t.journal.end()
	result, err := t.attempt(pos, func(t *Templar) any { return t.evaluate(v, pos, true) })
	if err != nil {
		return false, diag.Errorf(pos, "Error while evaluating conditional: %w", err)
	} else if b, ok := result.(bool); ok {
		return b, nil
	}
	t.Deprecate(fmt.Sprintf("The conditional's result is of type '%s', and counts by its truth. Conditionals must have a boolean result "+
		"in ansible-core 2.19 and later: compare the value, or add `| bool` or `is truthy`.", value.TypeName(result)), pos)
	if !t.classic && t.divergences > divergences { // only the older dialect ran this, and in it "False" may be false
		var holds bool
		t.journal.repeat(mark, func() { holds, err = t.older().Condition(v, pos) })
		return holds, err
	}
	return value.Truthy(result), nil
}

// Expression evaluates text as an expression, as debug's var does.
func (t *Templar) Expression(v any, pos diag.Pos) (any, error) {
	return checkOmitted(t.attempt(pos, func(t *Templar) any { return t.evaluate(v, pos, false) }))
}

// evaluate runs trusted text as an expression. If the text is a template instead, the text that it gives is the expression.
func (t *Templar) evaluate(v any, pos diag.Pos, isCondition bool) any {
	switch source := v.(type) {
	case string:
		return t.expression(source, pos, false)
	case *value.Template:
		if source.Pos.Known() {
			pos = source.Pos
		}
		text := strings.TrimSpace(source.Text)
		if t.engine.inline(value.Template{Text: text, Pos: pos}, true).err == nil {
			return t.expression(text, pos, true)
		}
		return t.twoStages(&value.Template{Text: text, Pos: pos}, isCondition)
	case value.Unsafe:
		if _, isText := value.Text(source); isText {
			return untrusted(pos)
		}
	}
	return jinja.Defer(v, host{t})
}

func (t *Templar) expression(text string, pos diag.Pos, expandLiterals bool) any {
	c := t.engine.inline(value.Template{Text: text, Pos: pos}, true)
	if c.err != nil {
		return jinja.Postpone(c.err)
	}
	return t.run(c, pos, jinja.Settings{ExpandLiterals: expandLiterals}).Value
}

func (t *Templar) twoStages(source *value.Template, isCondition bool) any {
	taints, printedText := t.taints, false
	v := t.render(source, func(piece any) {
		switch piece.(type) {
		case nil, bool, int, float64, *big.Int: // a host cannot smuggle code in these
		default:
			printedText = true
		}
	})
	text, isText := jinja.Open(v).(string)
	if isCondition && (!isText || !strings.HasPrefix(source.Text, "{{") || strings.Count(source.Text, "{{") > 1 || !strings.HasSuffix(source.Text, "}}")) {
		t.Deprecate("Conditionals should not be surrounded by templating delimiters such as {{ }} or {% %}.", source.Pos)
	}
	text = strings.TrimSpace(text)
	switch {
	case !isText:
		return v
	case text == "" && isCondition:
		return false
	case text == "True" || text == "False":
		return text == "True"
	case t.taints > taints && printedText:
		return untrusted(source.Pos)
	}
	// The text differs from host to host, so it is not worth keeping.
	c := &compiled{text: text}
	c.Template, c.err = jinja.CompileExpression(text, jinja.Origin{Pos: source.Pos}, t.engine.syntax)
	if c.err != nil {
		return jinja.Postpone(c.err)
	}
	return t.run(c, source.Pos, jinja.Settings{}).Value
}

func untrusted(pos diag.Pos) any {
	return jinja.Postpone(diag.Errorf(pos, "Encountered untrusted template or expression: text from a host, a lookup or !unsafe is never evaluated").
		WithHint("Remove the {{ }}, and use the variable in the expression itself."))
}
