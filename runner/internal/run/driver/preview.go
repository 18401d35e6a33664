package driver

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/preview"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// previewJob tells a preview's job what it may run beside, and whether it is a handler that may not have been notified.
func (r *batchRun) previewJob(j *task.Job) {
	pace := r.Setup.Pace()
	j.Order = preview.Order{Window: r, Alone: j.Once && pace != schedule.Pinned}
	if pace == schedule.Together {
		j.Order.Window = j.Announced
	}
	key := hostAtTask{j.Host, j.Task}
	j.Doubt = r.notifiedDoubts[key]
	delete(r.notifiedDoubts, key)
}

// noteNotified keeps the doubt about a host's handlers, unless something is sure to notify them.
func (r *batchRun) noteNotified(host *vars.Host, result *task.Result, handlers []schedule.NodeID) {
	var doubt *value.Doubt
	if cause := result.Foresight.Cause; cause != nil && !result.SurelyChanged() {
		doubt = &value.Doubt{Level: value.Missing, Step: cause.Step, Reason: cause.Reason}
	}
	for _, id := range handlers {
		key := hostAtTask{host, r.program.task(id)}
		if _, notified := r.notifiedDoubts[key]; !notified || doubt == nil {
			r.notifiedDoubts[key] = doubt
		}
	}
}

// doubtRescues allows for the variables that a rescue sets, if an unknown result turns out to be a failure.
func (r *batchRun) doubtRescues(result *task.Result) {
	if r.program.hasRescue && result.Foresight != nil && result.Foresight.Certainty == event.Unknown {
		r.Preview.Sway()
	}
}

// unknownMeta reports a meta task whose condition a preview does not know, and returns whether it is one.
func (r *batchRun) unknownMeta(j task.Job) bool {
	scope, err := r.playVars.TaskScope(j.Host, j.Task)
	if err != nil {
		return false
	}
	r.previewJob(&j)
	result := r.ForeseeMeta(r.ctx, j, scope)
	if result != nil {
		r.Events.Emit(result.Event(j.Host.Name, j.Announced))
		r.recordUnknownMeta(j, scope)
	}
	return result != nil
}

// doubtInventory comes before the inventory is read again, from the controller's real files.
func (r *batchRun) doubtInventory() {
	if r.Preview == nil {
		return
	}
	if doubt := r.Preview.AnyChangedFile(); doubt != nil {
		r.Preview.Cast(doubt, diag.Pos{})
	}
}

// reportRevisions comes after a batch's last result.
func (r *batchRun) reportRevisions() {
	if r.Preview == nil {
		return
	}
	for _, revised := range r.Preview.Revisions() {
		r.Events.Emit(revised)
	}
}
