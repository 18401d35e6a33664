package task

import (
	"context"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
)

// foreseeLoop is runLoop's result in a preview, if the loop has no items to run. It is nil if it has.
func (j *runningJob) foreseeLoop(whole *item, loop *preparedLoop, err error) *Result {
	if doubt := j.doubts.Take(); doubt != nil {
		j.loopDoubt = doubtOf(j.runner.Preview.Blame(j.step, doubt), doubt.Level)
		if isOwnLookup(doubt) {
			j.loopDoubt = doubt // it stays the task's own lookup
		}
	}
	if err == nil && len(loop.items) > 0 && !j.loopDoubt.AtLeast(value.Missing) {
		return nil
	}
	f, p := &forecast{}, &prepared{}
	whole.forecast = f
	falseCondition, fault := whole.firstFalse()
	f.arguments = j.loopDoubt
	r := &Result{}
	switch {
	case falseCondition != nil && fault == nil && (err != nil || j.loopDoubt.AtLeast(value.Varying)):
		f.arguments = nil
		r = whole.skipped(falseCondition)
	case j.loopDoubt.AtLeast(value.Varying) || err != nil && f.mayNotRun():
		whole.leaveUnrun(p, r, err)
	case err != nil:
		r = whole.conclude(r, err)
	default:
		f.condition = j.inheritedDoubt(whole.scope)
		r = whole.emptyLoop()
	}
	whole.recordUnknownLoop(r)
	return whole.assess(p, r)
}

// doubtName allows for a lookup that acts in the task's name, which the real run runs before the task.
func (j *runningJob) doubtName(scope *vars.Scope) {
	if _, templated := j.Task.Name.(*value.Template); !templated {
		return
	}
	RenderName(j.newTemplar(scope), j.Task.Name)
	if doubt := j.doubts.Take(); isOwnLookup(doubt) {
		j.runner.Preview.Unfollowed(j.step, j.runner.Preview.Blame(j.step, doubt), true)
	}
}

// doubtLaterItems takes the doubt about an item's label and break_when.
func (j *runningJob) doubtLaterItems(doubt *value.Doubt) {
	if j.Task.Loop.BreakWhen != nil {
		j.Doubt = value.Worse(j.Doubt, doubtOf(j.runner.Preview.Blame(j.step, doubt), value.Missing))
	}
}

// endStep tells the preview, if there is one, of the job's result.
func (j *runningJob) endStep(r *Result) {
	if j.step == nil {
		return
	}
	if r.Foresight == nil {
		j.assessBare(r, j.Doubt)
	}
	j.runner.Preview.End(j.step, r.Foresight.Certainty)
}

// assessBare gives a certainty to a result that no item has assessed.
func (j *runningJob) assessBare(r *Result, doubt *value.Doubt) {
	preview := j.runner.Preview
	cause := preview.Doubt(j.step)
	r.Foresight = &event.Foresight{Step: j.step.ID, Cause: cause}
	if cause == nil && doubt == nil {
		return
	}
	r.Foresight.Certainty = event.Assumed
	if doubt != nil {
		r.Foresight.Cause = preview.Blame(j.step, doubt)
	}
	if r.Status == event.Failed && j.ctx.Err() == nil && (doubt != nil || preview.MayMend()) {
		r.setFailureAside()
		r.Foresight.Certainty, r.doubt = event.Unknown, doubtOf(r.Foresight.Cause, value.Missing)
		preview.Sway()
		preview.Unfollowed(j.step, r.Foresight.Cause, false)
	}
}

// ExcuseLoad makes the result of an include that failed to load unknown, if the real run may find what it lacked.
func (r *Runner) ExcuseLoad(ctx context.Context, result *Result, err error) bool {
	if result.Foresight == nil {
		return false
	}
	doubt := value.Worse(result.doubt, r.Preview.AnyChangedFile())
	if doubt == nil && !r.Preview.MayMend() {
		return false
	}
	result.FailWith(err)
	result.Includes, result.Looped, result.Style = nil, false, event.Plain
	j := &runningJob{runner: r, ctx: ctx, step: r.Preview.Step(result.Foresight.Step)}
	j.assessBare(result, doubt)
	r.Preview.End(j.step, result.Foresight.Certainty)
	return result.Status == event.OK
}

// ForeseeMeta reads a meta task's `when` in a preview. It returns the task's result if the action may or may not be taken, or else nil.
func (r *Runner) ForeseeMeta(ctx context.Context, job Job, scope *vars.Scope) *Result {
	j := &runningJob{Job: job, runner: r, ctx: ctx, step: r.Preview.Begin(job.Host.Name, job.Announced, job.Order)}
	it := j.newItem(scope)
	it.forecast = &forecast{}
	falseCondition, err := it.firstFalse()
	if falseCondition != nil && err == nil || !it.forecast.mayNotRun() {
		return nil
	}
	cause := r.Preview.Blame(j.step, it.forecast.condition)
	r.Preview.Unfollowed(j.step, cause, false)
	ends := strings.HasPrefix(value.Str(j.Task.Args.At(modspec.RawParams)), "end_")
	if ends && (it.forecast.holdsForThePresent() || it.forecast.condition.AtLeast(value.Missing)) {
		r.Preview.Hold(j.step)
	}
	// What a host would not come to may well fail.
	r.Preview.Sway()
	return &Result{Data: value.NewMap("changed", false), Foresight: &event.Foresight{Step: j.step.ID, Certainty: event.Unknown, Cause: cause}}
}
