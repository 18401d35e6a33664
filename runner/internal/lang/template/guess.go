package template

import (
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

// Guessing returns an engine whose templates have no effect, for tasks whose turn has not come. It has no plugins and no warnings,
// and refuses a lookup that acts or gives a file's content. It shares no cache with e, which notes a file's secrets only as it first reads it.
func (e *Engine) Guessing(loader *yaml.Loader, secrets *secret.Set) *Engine {
	guessing := New(Options{Classic: e.options.Classic, Settings: e.options.Settings, Loader: loader, Secrets: secrets})
	guessing.guessing = true
	return guessing
}

// Private is the doubt on what a lookup has read from a file or fetched, in a run that reads ahead. Only a guess heeds it.
var Private = &value.Doubt{Level: value.Assumed}

// stopped gives an error once a guess is no longer wanted. It is nil for any other template.
func (t *Templar) stopped() func() error {
	if !t.engine.guessing || t.ctx == nil {
		return nil
	}
	return t.ctx.Err
}

// OnActing has begin called before each lookup or plugin that may change something or wait, and what that returns after it.
// It comes before any template is rendered for a play.
func (e *Engine) OnActing(begin func() (end func())) { e.acting = begin }

func (e *Engine) beginActing() (end func()) {
	if e.acting == nil {
		return func() {}
	}
	return e.acting()
}
