package task

import (
	"errors"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
)

type renderer interface{ Resolve(v any) (any, error) }

// Keywords renders a task's keywords. It remembers the first fault in err, and gives the default in its place.
type Keywords struct {
	task *playbook.Task
	// source is asked only when a value needs rendering.
	source func() (renderer, error)
	err    error
}

// KeywordsFor reads a task's keywords for a host, for the few that decide how it is scheduled.
// A fault in one is left for Run to meet and report.
func KeywordsFor(play *vars.Play, host *vars.Host, task *playbook.Task) *Keywords {
	return &Keywords{task: task, source: func() (renderer, error) {
		scope, err := play.TaskScope(host, task)
		if err != nil {
			return nil, err
		}
		return scope.Templar(), nil
	}}
}

// render gives a value, and false if it is omitted or faulty.
func (k *Keywords) render(name string, v any, pos diag.Pos) (any, bool) {
	switch v.(type) {
	case nil, bool, int, string:
		return v, true
	}
	templar, err := k.source()
	if err == nil {
		v, err = templar.Resolve(v)
	}
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		k.fault(diag.Errorf(pos, "the keyword '%s' has no value: %w", name, err))
	}
	return v, err == nil
}

func (k *Keywords) fault(err error) {
	if k.err == nil {
		k.err = err
	}
}

// nearest returns a keyword's nearest value that is not omitted, or nil.
func (k *Keywords) nearest(keyword playbook.Keyword) (any, diag.Pos) {
	for setting := range k.task.Settings(keyword) {
		if v, ok := k.render(string(keyword), setting.Value, setting.Pos); ok {
			return v, setting.Pos
		}
	}
	return nil, k.task.Pos
}

func (k *Keywords) text(keyword playbook.Keyword) string {
	if v, _ := k.nearest(keyword); v != nil {
		return value.Str(v)
	}
	return ""
}

func (k *Keywords) optionalFlag(keyword playbook.Keyword) *bool {
	v, pos := k.nearest(keyword)
	if v == nil {
		return nil
	}
	flag := k.asFlag(string(keyword), v, pos)
	return &flag
}

func (k *Keywords) asFlag(name string, v any, pos diag.Pos) bool {
	flag, ok := value.ParseBool(v)
	if !ok {
		k.fault(diag.Errorf(pos, "the keyword '%s' must be true or false, not %s", name, value.Repr(v)))
	}
	return flag
}

// Flag reads a keyword that is true or false.
func (k *Keywords) Flag(keyword playbook.Keyword, otherwise bool) bool {
	if v, pos := k.nearest(keyword); v != nil {
		return k.asFlag(string(keyword), v, pos)
	}
	return otherwise
}

// NoLog is true in doubt, since a fault must not reveal what the keyword was to hide.
func (k *Keywords) NoLog(otherwise bool) bool {
	own := Keywords{task: k.task, source: k.source}
	hidden := own.Flag(playbook.NoLog, otherwise)
	if own.err != nil {
		k.fault(own.err)
	}
	return hidden || own.err != nil
}

// Number reads a keyword that is a whole number.
func (k *Keywords) Number(keyword playbook.Keyword, otherwise int) int {
	v, pos := k.nearest(keyword)
	return int(k.asAmount(string(keyword), v, pos, float64(otherwise)))
}

// amount renders a number that the task does not inherit.
func (k *Keywords) amount(name string, v any, otherwise float64) float64 {
	if v, ok := k.render(name, v, k.task.Pos); ok {
		return k.asAmount(name, v, k.task.Pos, otherwise)
	}
	return otherwise
}

func (k *Keywords) asAmount(name string, v any, pos diag.Pos, otherwise float64) float64 {
	if v == nil {
		return otherwise
	}
	amount, ok := modspec.ToFloat(v)
	if !ok {
		k.fault(diag.Errorf(pos, "the keyword '%s' must be a number, not %s", name, value.Repr(v)))
		return otherwise
	}
	return amount
}
