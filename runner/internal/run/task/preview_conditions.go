package task

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// unknownInclude names the variable that marks the tasks of an include which may not happen. No template can spell it.
const unknownInclude = "unknown include"

// firstFalse returns the first part of the task's `when` that does not hold, or nil.
func (it *item) firstFalse() (*playbook.Condition, error) {
	f := it.forecast
	if f == nil {
		return FirstFalse(it.templar, it.task.When)
	}
	job := it.job
	earlier := job.doubts.Take()
	defer func() { job.doubts.Worst = earlier }()
	// A part that is known to be false skips the task, whatever the unknown ones are.
	f.condition = job.inheritedDoubt(it.scope)
	for i, condition := range it.task.When {
		holds, err := job.newTemplar(it.scope).Condition(condition.Test, condition.Pos)
		doubt := job.doubts.Take()
		if doubt.AtLeast(value.Varying) {
			f.condition = value.Worse(f.condition, doubt)
			f.ruledOut = f.ruledOut || !holds
			continue
		}
		if !holds && err == nil && !job.inheritedDoubt(it.scope).AtLeast(value.Varying) {
			f.condition = nil
		}
		f.condition = value.Worse(f.condition, doubt)
		if err != nil || !holds {
			return &it.task.When[i], diag.At(condition.Pos, err)
		}
	}
	return nil, nil
}

// inheritedDoubt is the doubt about whether the host comes to the task at all, and about the task's own text.
func (j *runningJob) inheritedDoubt(scope value.View) *value.Doubt {
	doubt := value.Worse(j.Doubt, j.runner.Preview.ChangedFile(j.Task.Pos.File))
	mark, _ := scope.Lookup(unknownInclude)
	marked, _ := mark.(value.Unsafe)
	return value.Worse(doubt, marked.Doubt)
}

// markedTarget passes the doubt about an include on to its tasks.
func (it *item) markedTarget(target playbook.Target) playbook.Target {
	doubt := it.forecast.worst()
	if doubt == nil {
		return target
	}
	target.Vars = target.Vars.Clone()
	target.Vars.Set(unknownInclude, value.Doubted(true, doubtOf(it.runner.Preview.Blame(it.job.step, doubt), doubt.Level)))
	return target
}
