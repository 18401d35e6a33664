package task

import (
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// wholePlay is the action.Play of an item.
type wholePlay struct{ item *item }

func (w wholePlay) Hosts() []string { return w.item.job.Play.Remaining() }

func (w wholePlay) ArgumentsOf(host string) (*value.Map, error) {
	scope, err := w.item.scopeOf(host)
	if err != nil {
		return nil, err
	}
	other := w.item.job.newItem(scope)
	falseCondition, err := FirstFalse(other.templar, other.task.When)
	if err != nil || falseCondition != nil {
		return nil, err
	}
	args, err := other.arguments(other.task.Module)
	other.runner.Secrets.NotePasswords(args)
	return args, err
}

func (w wholePlay) Sees(variable string) (bool, error) {
	job := w.item.job
	scope, err := job.Play.Scope(nil, job.Play.Context)
	if err != nil {
		return false, err
	}
	_, defined, err := job.newTemplar(scope).Variable(variable)
	return defined, err
}

func (w wholePlay) Sets(keyword string) bool {
	play := w.item.job.Play
	return keyword == "serial" && play.Serial != nil || keyword == "max_fail_percentage" && play.MaxFailPercentage != nil
}

func (w wholePlay) Keep(key string, fresh any) any {
	kept, _ := w.item.job.Kept.LoadOrStore(key, fresh)
	return kept
}

func (w wholePlay) RunName() string { return w.item.runner.RunName() }

func (w wholePlay) LockTimeout() time.Duration { return w.item.runner.LockTimeout }

func (w wholePlay) Progress(note string) {
	w.item.runner.Events.Emit(&event.Progress{Host: w.item.job.Host.Name, Note: note})
}
