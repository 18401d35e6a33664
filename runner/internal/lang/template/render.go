package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// maxDepth bounds templates within templates, for the loops that no one Templar sees whole: through hostvars or lookups.
const maxDepth = 200

// host is a Templar as package jinja sees it.
type host struct{ *Templar }

func (h host) Variable(name string) (any, bool) {
	raw, ok := h.scope.Lookup(name)
	switch raw := raw.(type) {
	case nil, int, bool:
		return raw, ok
	case *value.Template:
		h.variables = append(h.variables, name)
		v := h.Render(raw)
		h.variables = h.variables[:len(h.variables)-1]
		return jinja.Defer(v, h), true
	case *value.List, *value.Map:
		if missing := h.eagerlyMissing(name, raw); missing != nil {
			return missing, true
		}
	}
	return h.olderFact(name, jinja.Defer(raw, h)), true
}

func (h host) VariableNames() []string { return h.scope.Names() }
func (h host) Taint()                  { h.taints++ }
func (h host) Diverge()                { h.divergences++ }

func (h host) Enter(namespace value.Namespace) jinja.Renderer { return host{h.over(namespace)} }

func (h host) Expand(literal string, pos diag.Pos) any {
	h.Deprecate("A string inside a template or a condition holds a template of its own. Use the variable directly, or join with ~.", pos)
	return jinja.Defer(h.Render(&value.Template{Text: literal, Pos: pos}), h)
}

func (h host) Render(v any) any {
	if sealed, ok := v.(*value.Vault); ok {
		return h.open(sealed)
	}
	return h.remembered(v.(*value.Template))
}

// vaultError is a vault string that cannot be opened.
type vaultError struct {
	error
	ciphertext string
}

func (e *vaultError) Unwrap() error { return e.error }

func (t *Templar) open(sealed *value.Vault) any {
	text, err := sealed.Open()
	if err != nil {
		return jinja.Postpone(diag.Errorf(sealed.Pos, "Attempt to use undecryptable variable: %w", &vaultError{err, sealed.Ciphertext}))
	}
	if t.Secrets().GivesPassword(sealed) {
		t.Secrets().AddPassword(text)
	}
	if t.ciphertexts == nil {
		t.ciphertexts = map[string]string{}
	}
	t.ciphertexts[text] = sealed.Ciphertext
	return text
}

// rendering is a template's result, with what reading it again must replay.
type rendering struct {
	value                   any
	done, tainted, diverged bool
}

type actedKey struct {
	templar *Templar
	source  *value.Template
}

// remembered renders a variable's template once. If that runs a lookup which acts, it is once for each template that reads it.
func (t *Templar) remembered(source *value.Template) any {
	if known, ok := t.acted[actedKey{t, source}]; ok {
		t.acts++
		t.replay(known)
		return known.value
	}
	known, ok := t.rendered[source]
	switch {
	case ok && !known.done:
		return jinja.Postpone(diag.Errorf(source.Pos, "Recursive loop detected in template: %s", t.describeLoop(source)))
	case ok:
		t.replay(known)
		return known.value
	case t.rendered == nil:
		t.rendered = map[*value.Template]rendering{}
	}
	t.rendered[source] = rendering{}
	taints, divergences, acts := t.taints, t.divergences, t.acts
	v := t.renderVariable(source)
	result := rendering{v, true, t.taints > taints, t.divergences > divergences}
	u, failed := v.(*jinja.Undefined)
	switch {
	case failed && u.Cause != nil:
		delete(t.rendered, source) // the failure may be a loop that another way in avoids
	case t.acts > acts:
		delete(t.rendered, source)
		if t.acted == nil {
			t.acted = map[actedKey]rendering{}
		}
		t.acted[actedKey{t, source}] = result
	default:
		t.rendered[source] = result
	}
	return v
}

// renderVariable keeps what a variable reads apart from what its reader does.
// Not so in the classic dialect, where eagerlyMissing has read the parts of a variable before they are used.
func (t *Templar) renderVariable(source *value.Template) any {
	if t.engine.Classic() {
		return t.render(source, nil)
	}
	readers := t.acted
	t.acted = nil
	v := t.render(source, nil)
	t.acted = readers
	return v
}

func (t *Templar) replay(known rendering) {
	if known.tainted {
		t.taints++
	}
	if known.diverged {
		t.divergences++
	}
}

func (t *Templar) describeLoop(source *value.Template) string {
	if last := len(t.variables) - 1; last >= 0 {
		if first := slices.Index(t.variables, t.variables[last]); first < last {
			return fmt.Sprintf("the variable '%s' refers to itself (%s)", t.variables[last], strings.Join(t.variables[first:], " -> "))
		}
	}
	return fmt.Sprintf("`%.100s` refers to itself", t.Secrets().MaskAt(secret.Console, source.Text))
}

// render runs an inline template. The result may be deferred, and a failure is a *jinja.Undefined.
func (t *Templar) render(source *value.Template, printed func(any)) any {
	c := t.engine.inline(*source, false)
	if c.err != nil {
		return jinja.Postpone(c.err)
	}
	settings := t.inlineSettings(c)
	settings.Printed, settings.Convert = printed, t.converter(true)
	result := c.withNewlines(t.inDialect(c, t.run(c, source.Pos, settings), true), "\n")
	t.noteRendered(source, result)
	return result
}

// inlineSettings let an inline template load others from the playbook's folder.
func (t *Templar) inlineSettings(c *compiled) (settings jinja.Settings) {
	if c.Usage.Loads != nil {
		settings.Load = t.loader(t.searchPath[max(len(t.searchPath)-1, 0):], c.syntax)
	}
	return settings
}

func (t *Templar) run(c *compiled, pos diag.Pos, settings jinja.Settings) jinja.Result {
	if t.depth >= maxDepth {
		limit := &jinja.LimitError{Msg: fmt.Sprintf("`%.100s` is nested more than %d templates deep", t.Secrets().MaskAt(secret.Console, c.text), maxDepth)}
		return jinja.Result{Value: jinja.Postpone(diag.Errorf(pos, "Recursive loop detected in template: %w", limit))}
	}
	settings.Host, settings.Text, settings.Observer = host{t}, t.classic, observer{t.trace}
	settings.Stopped = t.stopped()
	t.depth++
	result := c.Run(settings)
	t.depth--
	return result
}

// outermost renders the templates that a task holds, as opposed to those that they reach through variables.
// Each is finished on its own, so that it can fall back to the classic dialect.
type outermost struct{ host }

func (o outermost) Render(v any) any {
	source, ok := v.(*value.Template)
	if !ok {
		return o.host.Render(v)
	}
	result, err := o.attempt(source.Pos, func(t *Templar) any {
		if t == o.Templar {
			return t.renderOutermost(source)
		}
		return t.renderNative(source)
	})
	if err != nil {
		return jinja.Postpone(o.elaborate(err, source))
	}
	return jinja.Finished{Value: result}
}

// elaborate shows the template, if the error does not yet: an undefined element of a result has no place of its own.
func (t *Templar) elaborate(err error, source *value.Template) error {
	text := err.Error()
	_, quoted := errors.AsType[*jinja.ExcerptError](err)
	if IsUndefined(err) && !quoted && !t.Secrets().Has(source.Text) {
		text += fmt.Sprintf(", in `%.100s`", strings.Join(strings.Fields(source.Text), " "))
		err = &jinja.ExcerptError{Cause: err}
	}
	if t.classic && IsUndefined(err) {
		text = "Found an undefined variable: " + text // old playbooks look for these words
	}
	return &diag.Error{Msg: text, Cause: err}
}

// renderOutermost has a short cut for {{ name }} of a plain value, which most arguments are.
func (t *Templar) renderOutermost(source *value.Template) any {
	if name, ok := bareName(source.Text); ok && !t.Secrets().GivesPassword(source) {
		switch v, _ := t.scope.Lookup(name); v.(type) {
		case int, bool:
			return v
		case string:
			if !t.classic {
				return v
			}
		}
	}
	return t.render(source, nil)
}

// bareName reads "{{ name }}" without compiling it. Names that Jinja reserves are left to Jinja.
func bareName(text string) (string, bool) {
	name, opened := strings.CutPrefix(text, "{{")
	name, closed := strings.CutSuffix(name, "}}")
	name = strings.Trim(name, " ")
	if !opened || !closed || name == "" || name[0] <= '9' {
		return "", false
	}
	for _, c := range []byte(name) {
		if c != '_' && (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			return "", false
		}
	}
	return name, name != "true" && name != "false" && name != "none" && name != "not" && name != "self"
}

// finish turns a rendered value into data. Its error also shows the place that asked for it.
func (t *Templar) finish(v any, pos diag.Pos) (any, error) {
	v, err := jinja.Finisher{Converted: func(typeName string) {
		t.Deprecate("ansible-core 2.19 and later refuse a result of type '"+typeName+"'. Add `| list` or `| string`.", pos)
	}}.Finish(v)
	if err == nil {
		return v, nil
	}
	err = jinja.Explain(err)
	return nil, &diag.Error{Pos: pos, Msg: err.Error(), Cause: err}
}
