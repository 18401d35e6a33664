package template

import (
	"math/big"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Before 2.19 every template gave text, and text that looked like a list, a dict or a boolean became one.
// The classic dialect does that. The modern one counts the results that would have been different,
// and tries the classic one if it then fails.

// attempt renders and finishes a value.
func (t *Templar) attempt(pos diag.Pos, render func(*Templar) any) (any, error) {
	mark, acted := t.journal.begin(), t.acted
	t.acted = nil
	defer func() {
		t.acted = acted
		t.journal.end()
	}()
	divergences := t.divergences
	v, err := t.finish(render(t), pos)
	if err == nil || t.classic || t.divergences == divergences || jinja.IsLimit(err) {
		return v, err
	}
	var olderErr error
	t.journal.repeat(mark, func() { v, olderErr = t.finish(render(t.older()), pos) })
	if jinja.IsLimit(olderErr) {
		return nil, olderErr
	}
	if olderErr == nil {
		t.Deprecate("This works only as before ansible-core 2.19, and ran that way. Now it fails with: "+strings.TrimSuffix(err.Error(), ".")+
			". Convert the value with a filter such as string, int or from_yaml, or give it a default.", pos)
		return v, nil
	}
	return nil, err
}

func (t *Templar) older() *Templar {
	older := t.over(t.scope)
	older.classic = true
	return older
}

// renderNative is render for a fallback: the variables are classic, but the result keeps its type.
func (t *Templar) renderNative(source *value.Template) any {
	c := t.engine.inline(*source, false) // it compiled, or nothing would have diverged
	return c.withNewlines(t.run(c, source.Pos, t.inlineSettings(c)).Value, "\n")
}

// inDialect returns a template's result in the Templar's dialect. Without convert, classic text stays text.
func (t *Templar) inDialect(c *compiled, result jinja.Result, convert bool) any {
	v := result.Value
	if _, isTuple := v.(value.Tuple); isTuple && t.engine.Classic() {
		text, err := jinja.Str(v)
		if err != nil {
			return jinja.Postpone(err)
		}
		return text
	}
	if _, failed := v.(*jinja.Undefined); failed || v == jinja.Omit || jinja.IsList(v) || jinja.IsMapping(v) {
		return v
	}
	text, isText := jinja.Open(v).(string)
	switch {
	case isText && (!convert || !looksLikeData(text) || makesText(result.Filter)):
		return v
	case !isText && (v == true || v == false || t.passesThrough(c)):
		return v
	case !t.classic:
		t.divergences++
		return v
	case v == nil:
		return ""
	case !isText:
		return value.Str(v)
	}
	if data, ok := value.ParseLooseLiteral(text); ok {
		return data
	}
	return v
}

// converter makes data of what a macro or a set block gives, where the whole template's text would become data too.
func (t *Templar) converter(convert bool) func(text, filter string) any {
	if !convert || !t.engine.Classic() {
		return nil
	}
	return func(text, filter string) any {
		if looksLikeData(text) && !makesText(filter) {
			if data, ok := value.ParseLooseLiteral(text); ok {
				return data
			}
		}
		return text
	}
}

// eagerlyMissing returns the first undefined part of a variable, in the classic dialect.
// A variable was rendered whole then, so that one such part made all of it undefined.
func (t *Templar) eagerlyMissing(name string, raw any) *jinja.Undefined {
	if !t.engine.Classic() || slices.Contains(t.variables, name) {
		return nil
	}
	taints := t.taints
	t.variables = append(t.variables, name)
	missing := t.firstMissing(raw)
	t.variables, t.taints = t.variables[:len(t.variables)-1], taints
	return missing
}

func (t *Templar) firstMissing(raw any) (missing *jinja.Undefined) {
	switch raw := raw.(type) {
	case *value.Template:
		if v := t.remembered(raw); jinja.IsMissing(v) {
			return v.(*jinja.Undefined)
		}
	case *value.List:
		for i := 0; i < len(raw.Items) && missing == nil; i++ {
			missing = t.firstMissing(raw.Items[i])
		}
	case *value.Map:
		for i := 0; i < raw.Len() && missing == nil; i++ {
			_, item := raw.Entry(i)
			missing = t.firstMissing(item)
		}
	}
	return missing
}

func looksLikeData(text string) bool {
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || text == "True" || text == "False"
}

func makesText(filter string) bool {
	return slices.Contains([]string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"}, fqcn.Short(filter))
}

// passesThrough reports whether the template is {{ name }} of a plain number or null, which always kept its type.
func (t *Templar) passesThrough(c *compiled) bool {
	name, bare := c.BareName()
	if !bare {
		return false
	}
	v, ok := t.scope.Lookup(name)
	if unsafe, isUnsafe := v.(value.Unsafe); isUnsafe {
		v = unsafe.Value
	}
	switch v.(type) {
	case nil, int, float64, *big.Int:
		return ok
	}
	return false
}

type fact struct{ name, text string }

// Fact returns a rendered value as set_fact stores it. Before 2.19, text such as "no" or "[1]" became data there.
// The classic dialect converts it; the modern one remembers it for when it falls back.
func (t *Templar) Fact(name string, v any) any {
	text, ok := v.(string)
	if !ok {
		return v
	}
	var older any
	if word := strings.ToLower(text); word == "true" || word == "yes" || word == "false" || word == "no" {
		older = word == "true" || word == "yes"
	} else if !t.classic && looksLikeData(text) {
		older, _ = value.ParseLooseLiteral(text)
	}
	if older == nil {
		return v
	} else if t.classic {
		return older
	}
	t.engine.facts.put(fact{name, text}, older)
	return v
}

func (t *Templar) olderFact(name string, v any) any {
	text, ok := v.(string)
	if !ok || len(text) > len("false") && !looksLikeData(text) {
		return v
	}
	older, ok := t.engine.facts.get(fact{name, text})
	if ok && t.classic {
		return jinja.Defer(older, nil)
	} else if ok {
		t.divergences++
	}
	return v
}

// List renders the value of `loop`, which must be a list.
func (t *Templar) List(v any, pos diag.Pos) ([]any, error) {
	if source, ok := v.(*value.Template); ok {
		result, err := t.attempt(pos, func(t *Templar) any { return requireList(t.render(source, nil), pos) })
		items, _ := value.Items(result)
		return items, err
	}
	v, err := t.Resolve(v)
	if err == nil {
		v, err = t.finish(requireList(v, pos), pos)
	}
	items, _ := value.Items(v)
	return items, err
}

func requireList(v any, pos diag.Pos) any {
	if _, failed := v.(*jinja.Undefined); failed || jinja.IsList(v) {
		return v
	}
	return jinja.Postpone(diag.Errorf(pos, "The `loop` value must resolve to a 'list', not '%s'.", value.TypeName(v)).
		WithHint("Use query() rather than lookup() for a lookup, and dict2items for a dict."))
}
