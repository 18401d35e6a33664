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
		if !holds && err == nil {
			f.condition = it.doubtOfSkip()
		}
		f.condition = value.Worse(f.condition, doubt)
		if err != nil || !holds {
			return &it.task.When[i], diag.At(condition.Pos, err)
		}
	}
	return nil, nil
}

// doubtOfSkip is what is left of the doubt about an item's condition, once a part of that is known to be false.
func (it *item) doubtOfSkip() *value.Doubt {
	job := it.job
	switch {
	case !job.inheritedDoubt(it.scope).AtLeast(value.Varying):
		return nil
	case job.textDoubt(it.scope).AtLeast(value.Varying) || it.task.Register != "":
		return it.forecast.condition
	}
	// A handler that may not be notified does nothing either way.
	return job.Doubt.At(value.Assumed)
}

// inheritedDoubt is the doubt about whether the host comes to the task at all, and about the task's own text.
func (j *runningJob) inheritedDoubt(scope value.View) *value.Doubt {
	return value.Worse(j.Doubt, j.textDoubt(scope))
}

// textDoubt is the doubt about the task's file, and about the include that brings it.
func (j *runningJob) textDoubt(scope value.View) *value.Doubt {
	return value.Worse(j.runner.Preview.ChangedFile(j.Task.Pos.File), includeDoubt(scope))
}

// includeDoubt is what markedTarget has passed on, or nil.
func includeDoubt(scope value.View) *value.Doubt {
	mark, _ := scope.Lookup(unknownInclude)
	marked, _ := mark.(value.Unsafe)
	return marked.Doubt
}

// markedTarget passes the doubt about an include on to its tasks.
func (it *item) markedTarget(target playbook.Target) playbook.Target {
	doubt := it.forecast.worst()
	if doubt == nil {
		return target
	}
	level := doubt.Level
	if it.forecast.ruledOut {
		level = value.Missing // so that none of them is really run
	}
	target.Vars = target.Vars.Clone()
	target.Vars.Set(unknownInclude, value.Doubted(true, doubtOf(it.runner.Preview.Blame(it.job.step, doubt), level)))
	return target
}
