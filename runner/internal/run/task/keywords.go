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

// Keywords renders a task's keywords. It remembers the first fault in err, and gives the default in its place.
type Keywords struct {
	task *playbook.Task
	// templar is nil where the host's variables are looked up only if a value needs rendering, from play and host.
	templar *template.Templar
	play    *vars.Play
	host    *vars.Host
	// doubts takes what the templar reads in a preview. It is nil otherwise.
	doubts *template.Doubts
	err    error
}

// KeywordsFor reads a task's keywords for a host, for the few that decide how it is scheduled.
// A fault in one is left for Run to meet and report.
func KeywordsFor(play *vars.Play, host *vars.Host, task *playbook.Task) *Keywords {
	return &Keywords{task: task, play: play, host: host}
}

func (it *item) keywords() *Keywords {
	keywords := &Keywords{task: it.task, templar: it.templar}
	if it.forecast != nil {
		keywords.doubts = &it.job.doubts
	}
	return keywords
}

func (k *Keywords) resolve(v any) (any, error) {
	if k.templar != nil {
		return k.templar.Resolve(v)
	}
	scope, err := k.play.TaskScope(k.host, k.task)
	if err != nil {
		return nil, err
	}
	return scope.Templar().Resolve(v)
}

// render gives a value, and false if it is omitted or faulty.
func (k *Keywords) render(name string, v any, pos diag.Pos) (any, bool) {
	switch v.(type) {
	case nil, bool, int, string:
		return v, true
	}
	v, err := k.resolve(v)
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
	own := *k
	own.err = nil
	hidden := own.hides(otherwise)
	k.fault(own.err)
	return hidden || own.err != nil
}

// hides reads no_log. It decides only what is shown, so a value that will be another in the real run leaves a preview its result.
func (k *Keywords) hides(otherwise bool) bool {
	if k.doubts == nil {
		return k.Flag(playbook.NoLog, otherwise)
	}
	earlier := k.doubts.Take()
	hidden := k.Flag(playbook.NoLog, otherwise)
	doubt := k.doubts.Take()
	mayHide := doubt.AtLeast(value.Varying)
	if mayHide && !doubt.AtLeast(value.Missing) {
		doubt = doubt.At(value.Assumed)
	}
	k.doubts.Worst = value.Worse(earlier, doubt)
	return hidden || mayHide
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
