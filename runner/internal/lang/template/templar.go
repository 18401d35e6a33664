package template

import (
	"context"
	"errors"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/yaml"
)

// ErrOmitted says that a whole value is `omit`.
var ErrOmitted = errors.New("the value is omit, which cannot be used here")

// IsUndefined reports whether err comes from an undefined value.
func IsUndefined(err error) bool {
	var u *jinja.Undefined
	for errors.As(err, &u) {
		if err = u.Cause; err == nil {
			return true
		}
	}
	return false
}

// Templar renders values against one scope, and remembers what it rendered.
// It belongs to one goroutine, together with those that are made from it.
type Templar struct {
	engine     *Engine
	scope      value.View
	searchPath []string
	// templateFolder holds the source of the template task that is being rendered.
	templateFolder string
	collections    []string
	action         string
	classic        bool
	rendered       map[*value.Template]rendering

	*trace
	taintsAtStart int
}

// trace is what a family of Templars shares.
type trace struct {
	// taints and divergences count the reads of untrusted data, and of results that were different before 2.19.
	taints, divergences int
	depth               int
	// variables are those being rendered, outermost first.
	variables []string
	// ciphertexts are those of the vault strings that were opened, by their plain text.
	ciphertexts map[string]string
	limiter     Limiter
	ctx         context.Context //nolint:containedctx // a Templar lives no longer than its task
	// acts counts the uses of lookups that act, of the clock and of chance. acted holds the variables that used one, as the present template has read them.
	acts     int
	acted    map[actedKey]rendering
	journal  journal
	follower secret.Follower
	// decrypted counts the vault files that lookups have read.
	decrypted int
	// doubts is nil where nobody asks for them.
	doubts   *Doubts
	forLogin bool
}

// For returns a Templar for a scope, which may be nil. The search path lists folders, nearest first, the playbook's last.
func (e *Engine) For(scope value.View, searchPath []string) *Templar {
	if scope == nil {
		scope = overlay{}
	}
	both := &struct {
		Templar
		trace
	}{Templar: Templar{engine: e, scope: scope, searchPath: searchPath, classic: e.options.Classic}}
	both.Templar.trace = &both.trace
	both.follower.Set = e.options.Secrets
	return &both.Templar
}

func (t *Templar) over(scope value.View) *Templar {
	derived := *t
	derived.scope, derived.rendered = scope, nil
	return &derived
}

// With returns a Templar in which extra hides the scope's variables.
func (t *Templar) With(extra *value.Map) *Templar {
	derived := t.over(overlay{extra, t.scope})
	derived.taintsAtStart = t.taints
	return derived
}

// WithCollections returns a Templar that also looks for short plugin names in the given collections.
func (t *Templar) WithCollections(collections []string) *Templar {
	if len(collections) == 0 && len(t.collections) == 0 {
		return t
	}
	derived := t.over(t.scope)
	derived.collections = collections
	return derived
}

type overlay struct {
	top   *value.Map
	below value.View
}

func (o overlay) Lookup(name string) (any, bool) {
	if v, ok := o.top.Get(name); ok || o.below == nil {
		return v, ok
	}
	return o.below.Lookup(name)
}

func (o overlay) Names() []string {
	if o.below == nil {
		return o.top.Keys()
	}
	return append(slices.DeleteFunc(slices.Clone(o.below.Names()), o.top.Has), o.top.Keys()...)
}

// Resolve renders all of v, and gives plain data that may share parts with v and with the scope.
// Entries that are `omit` are dropped from maps and lists. If the whole value is, the error is ErrOmitted.
func (t *Templar) Resolve(v any) (any, error) {
	result, err := jinja.Finisher{Renderer: outermost{host{t}}}.Finish(v)
	return checkOmitted(result, jinja.Explain(err))
}

func checkOmitted(v any, err error) (any, error) {
	if err != nil {
		return nil, err
	} else if v == jinja.Omit {
		return nil, ErrOmitted
	}
	return v, nil
}

// Variable returns a variable, rendered. One that is `omit` is not defined.
func (t *Templar) Variable(name string) (v any, defined bool, err error) {
	v, defined = t.scope.Lookup(name)
	if !defined {
		return nil, false, nil
	}
	v, err = t.Resolve(v)
	if errors.Is(err, ErrOmitted) {
		return nil, false, nil
	}
	return v, true, err
}

// Value returns a variable as a template sees it: deferred, or a *jinja.Undefined.
func (t *Templar) Value(name string) any {
	if v, ok := (host{t}).Variable(name); ok {
		return v
	}
	return jinja.MissingVariable(name, t.scope.Names)
}

// Tainted reports whether the Templar has read a value.Unsafe or a lookup's result.
// Text that is built from those must never be evaluated as an expression.
func (t *Templar) Tainted() bool { return t.taints > t.taintsAtStart }

// Ciphertext returns the vault text that v was decrypted from, or could not be.
func (t *Templar) Ciphertext(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		ciphertext, ok := t.ciphertexts[v]
		return ciphertext, ok
	case *jinja.Undefined:
		if sealed, ok := errors.AsType[*vaultError](v); ok {
			return sealed.ciphertext, true
		}
	}
	return "", false
}

// Scope returns the variables, unrendered.
func (t *Templar) Scope() value.View { return t.scope }

// SearchPath returns the folders in which files are looked for, nearest first.
func (t *Templar) SearchPath() []string { return t.searchPath }

// Classic reports whether results must be those of ansible-core before 2.19.
func (t *Templar) Classic() bool { return t.classic }

// Loader returns the loader of the project's files. It may be nil, which works.
func (t *Templar) Loader() *yaml.Loader { return t.engine.options.Loader }

// Settings returns the configuration, which is never nil.
func (t *Templar) Settings() Settings { return t.engine.options.Settings }

// Hosts returns the names of the inventory's hosts that match a pattern.
func (t *Templar) Hosts(pattern string) ([]string, error) {
	if t.engine.options.Hosts == nil {
		return nil, errors.New("the inventory is not available here")
	}
	return t.engine.options.Hosts(pattern)
}

// Warn shows a warning, once for each text and place.
func (t *Templar) Warn(text string, pos diag.Pos) { t.engine.warn(text, pos, false) }

// Deprecate warns of old content, once for each text and place. The classic dialect expects old content, and is silent.
func (t *Templar) Deprecate(text string, pos diag.Pos) {
	if !t.classic {
		t.engine.warn(text, pos, true)
	}
}
