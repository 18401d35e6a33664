package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// ForAction returns a Templar whose with_NAME loops belong to a task of the given module.
func (t *Templar) ForAction(module string) *Templar {
	derived := t.over(t.scope)
	derived.action = module
	return derived
}

// Lookup runs the lookup of a with_NAME loop on its unrendered terms, and returns the items as plain data.
func (t *Templar) Lookup(name string, terms any, pos diag.Pos) ([]any, error) {
	if source, ok := terms.(*value.Template); ok {
		terms = &value.Template{Text: strings.TrimSpace(source.Text), Pos: source.Pos}
	} else if text, ok := terms.(string); ok {
		terms = strings.TrimSpace(text)
	}
	result, err := t.attempt(pos, func(t *Templar) any {
		items, err := t.loopItems(name, jinja.Defer(terms, host{t}), pos)
		if err != nil {
			return jinja.Postpone(err)
		}
		return value.NewList(items...)
	})
	if failure, ok := errors.AsType[*lookupError](err); ok && t.classic && failure.inLoop {
		return nil, diag.Bare(pos, failure.error) // old playbooks compare the whole message
	}
	items, _ := value.Items(result)
	return items, err
}

func (t *Templar) loopItems(name string, terms any, pos diag.Pos) ([]any, error) {
	found, err := t.findLookup(name)
	if err != nil {
		return nil, err
	}
	call := &LookupCall{Templar: t, Terms: []any{terms}, Options: value.NewMap(), Loop: true, Action: t.action, Pos: pos}
	if jinja.IsList(terms) {
		call.Terms, err = jinja.Iterate(terms)
		if err != nil {
			return nil, err
		}
	}
	return found.call(name, call)
}

// callLookup is lookup() and query().
func (t *Templar) callLookup(c *Call, wantList bool) (any, error) {
	name := c.Text("plugin name")
	found, err := t.findLookup(name)
	if err != nil {
		return nil, err
	}
	options := c.Keywords.Clone()
	wanted, _ := options.Delete("wantlist")
	onError, _ := options.Delete("errors")
	tolerant := onError == "warn" || onError == "ignore"
	if truth, err := jinja.Truth(wanted); err != nil {
		return nil, err
	} else if truth {
		wantList = true
	}
	items, err := found.call(name, &LookupCall{Templar: t, Terms: c.Rest, Options: options, Tolerant: tolerant, Pos: c.Pos()})
	if _, passedThrough := err.(*jinja.Undefined); err != nil { //nolint:errorlint // a wrapped one is the lookup's own failure
		if passedThrough || jinja.IsLimit(err) || !tolerant {
			return nil, err
		} else if onError == "warn" {
			t.Warn(err.Error(), c.Pos())
		}
		if !wantList {
			return nil, nil
		}
	}
	if wantList {
		return value.NewList(items...), nil
	}
	return single(items), nil
}

// single is what lookup() makes of a list: its only item, or its strings joined by commas.
func single(items []any) any {
	if len(items) == 1 {
		return items[0]
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		texts[i], ok = jinja.Open(item).(string)
		if !ok {
			return value.NewList(items...)
		}
	}
	if len(items) == 0 {
		return value.NewList()
	}
	return strings.Join(texts, ",")
}

// lookupError is a lookup's own failure.
type lookupError struct {
	error
	inLoop bool
}

func (e *lookupError) Unwrap() error { return e.error }

// noteLookedUp keeps what a lookup has given, unless it has met a doubt. It puts back the doubt that was taken before it ran.
func (d *Doubts) noteLookedUp(items []any, earlier *value.Doubt) {
	for _, item := range items {
		if text, isText := item.(string); isText && d.Worst == nil {
			d.LookedUp = append(d.LookedUp, text)
		}
	}
	d.Worst = value.Worse(earlier, d.Worst)
}

func (l lookup) call(name string, c *LookupCall) (items []any, err error) {
	c.Terms = slices.Clone(c.Terms)
	for i, term := range c.Terms {
		c.Terms[i], err = l.mode.Prepare(term)
		if err != nil {
			return nil, err
		}
	}
	for key, option := range c.Options.All() {
		option, err = l.mode.Prepare(option)
		if err != nil {
			return nil, err
		}
		c.Options.SetKey(key, option)
	}
	if t := c.Templar; l.mode&(Acts|SparesPreview) == Acts && t.Previewing() && !t.forLogin {
		return nil, t.Refuse("runs the lookup " + name)
	}
	if t := c.Templar; l.mode&(Acts|ReadsFiles) != 0 && t.engine.guessing {
		return nil, t.Refuse("runs the lookup " + name)
	}
	if t := c.Templar; l.mode&(Acts|ReadsFiles) != 0 && t.engine.acting != nil {
		t.Doubt(Private)
	}
	if l.mode&(Acts|ReadsFiles) == Acts {
		defer c.Templar.engine.beginActing()()
	}
	if l.mode&Rearranges == 0 {
		c.Templar.taints++
	}
	defer func() {
		if stop := recover(); stop != nil { // bad input must not end the run, even where a lookup fails to check it
			items, err = nil, fmt.Errorf("the lookup plugin '%s' cannot handle these arguments: %v", name, stop)
		}
	}()
	if t := c.Templar; l.mode&Rearranges == 0 && t.Previewing() && t.doubts != nil && !t.forLogin {
		earlier := t.doubts.Take()
		defer func() { t.doubts.noteLookedUp(items, earlier) }()
	}
	if l.mode&Acts != 0 {
		items, err = c.Templar.runOnce(name, l.run, c)
	} else {
		items, err = l.run(c)
	}
	if _, passedThrough := err.(*jinja.Undefined); err != nil && !passedThrough { //nolint:errorlint // as above
		return nil, diag.Errorf(diag.Pos{}, "The lookup plugin '%s' failed: %w", name, &lookupError{err, c.Loop})
	}
	return items, err
}
