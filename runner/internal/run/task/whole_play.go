package task

import (
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// wholePlay is the action.Play of a pass.
type wholePlay struct{ *pass }

func (w wholePlay) Hosts() []string { return w.play.Remaining() }

func (w wholePlay) ArgumentsOf(host string) (*value.Map, error) {
	scope, err := w.scopeOf(host)
	if err != nil {
		return nil, err
	}
	other := w.newPass(w.ctx, scope)
	failing, err := FirstFalse(other.templar, w.task.When)
	if err != nil || failing != nil {
		return nil, err
	}
	args, err := other.arguments(w.task.Module)
	w.Secrets.NotePasswords(args)
	return args, err
}

func (w wholePlay) Sees(variable string) (bool, error) {
	scope, err := w.play.Scope(nil, w.play.Context)
	if err != nil {
		return false, err
	}
	_, defined, err := w.templarOf(scope).Variable(variable)
	return defined, err
}

func (w wholePlay) Sets(keyword string) bool {
	return keyword == "serial" && w.play.Serial != nil || keyword == "max_fail_percentage" && w.play.MaxFailPercentage != nil
}

func (w wholePlay) Keep(key string, fresh any) any {
	kept, _ := w.kept.LoadOrStore(key, fresh)
	return kept
}

func (w wholePlay) RunName() string { return w.Runner.RunName() }

func (w wholePlay) LockTimeout() time.Duration { return w.Runner.LockTimeout }

func (w wholePlay) Progress(note string) {
	w.Events.Emit(&event.Progress{Host: w.host.Name, Note: note})
}
