package task

import (
	"cmp"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/action"
)

// judge applies changed_when, failed_when and until, and reports whether the task is to be sent again.
func (it *item) judge(p *prepared, a answer, r *Result) (retry bool, err error) {
	if p.attempts > 1 {
		r.Data.Set("attempts", a.attempt)
	}
	excused := false
	// As in Ansible, a result with this key is not judged, whatever its value.
	if !r.Data.Has("skipped") && it.applyChangedWhen(r) {
		excused = it.applyFailedWhen(r, a.outcome.Reply.StatusIfExcused)
	}
	if p.attempts == 1 {
		return false, nil
	}
	done, err := it.untilHolds(r)
	if done || err != nil {
		return false, err
	}
	if a.attempt < p.attempts {
		return true, nil
	}
	r.Data.Set("attempts", p.attempts-1)
	r.Data.Set("failed", true)
	if !excused { // failed_when has the last word, even on retries that ran out
		r.Status = event.Failed
	}
	return false, nil
}

// applyChangedWhen returns false if the condition has a fault.
func (it *item) applyChangedWhen(r *Result) bool {
	if it.task.ChangedWhen == nil {
		return true
	}
	changed, err := it.holdsAfter(r, it.task.ChangedWhen)
	if err != nil {
		r.failByCondition("changed_when_result", err)
		return false
	}
	r.Changed = changed
	r.Data.Set("changed", changed)
	return true
}

// applyFailedWhen reports whether the task has the condition, and it says that the task has not failed.
func (it *item) applyFailedWhen(r *Result, statusIfExcused event.Status) (excused bool) {
	if it.task.FailedWhen == nil {
		return false
	}
	failed, err := it.holdsAfter(r, it.task.FailedWhen)
	if err != nil {
		r.failByCondition("failed_when_result", err)
		return false
	}
	exception, hasException := r.Data.Delete("exception")
	switch {
	case failed && hasException:
		r.Data.Set("exception", exception)
	case !failed && r.Status == event.Failed && !it.templar.Classic():
		r.Data.Set("failed_when_suppressed_exception", cmp.Or[any](exception, noTraceback))
	}
	r.Data.Set("failed", failed)
	r.Data.Set("failed_when_result", failed)
	if failed {
		r.Status = event.Failed
	} else {
		r.Status, r.Err = statusIfExcused, nil
	}
	return !failed
}

// failByCondition fails a result for a fault in a condition. The module's own msg stays.
func (r *Result) failByCondition(key string, err error) {
	r.Status, r.Err = event.Failed, err
	r.msgIsErr = false
	r.Data.Set("failed", true)
	r.Data.Set(key, err.Error())
}

// untilHolds tests `until`, which without a condition asks only for success.
func (it *item) untilHolds(r *Result) (bool, error) {
	if it.task.Until == nil {
		return r.Status != event.Failed, nil
	}
	return it.holdsAfter(r, it.task.Until)
}

// holdsAfter tests conditions that see the result.
func (it *item) holdsAfter(r *Result, conditions []playbook.Condition) (bool, error) {
	templar := it.job.newTemplar(it.scope.With(it.variablesSetBy(r)))
	falseCondition, err := FirstFalse(templar, conditions)
	return falseCondition == nil, err
}

// variablesSetBy returns what a result gives its host, for the conditions and loop items that come before its effects are applied.
func (it *item) variablesSetBy(r *Result) *value.Map {
	set := value.NewMap()
	it.addVariablesSetBy(r, set)
	return set
}

func (it *item) addVariablesSetBy(r *Result, set *value.Map) {
	host := it.job.Host
	for _, effect := range r.Effects {
		if effect.Host != "" && effect.Host != host.Name {
			continue
		}
		switch change := effect.Change.(type) {
		case action.SetVars:
			set.Update(change.Vars)
		case action.IncludeVars:
			for name, v := range change.Vars.All() { // without their positions, which only cost here
				set.SetKey(name, v)
			}
		case action.AddFacts:
			set.Update(host.FactVariables(change.Facts))
		}
	}
	if it.task.Register != "" {
		set.Set(it.task.Register, r.Registered())
	}
}
