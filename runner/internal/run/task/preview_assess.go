package task

import (
	"cmp"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// excuse returns the doubt that makes a failure unknown, or nil if the real run cannot get past it either.
func (it *item) excuse() *value.Doubt {
	f, preview := it.forecast, it.runner.Preview
	doubt := f.worst()
	if cause := preview.Supplier(it.job.step); doubt == nil && cause != nil && (f.reached || preview.MayMend()) {
		doubt = doubtOf(cause, value.Missing)
	}
	if doubt == nil {
		return nil
	}
	return doubt.At(value.Missing)
}

// assess gives a finished item its certainty, and tells the preview what later steps have to doubt.
func (it *item) assess(p *prepared, r *Result) *Result {
	f, preview, step := it.forecast, it.runner.Preview, it.job.step
	unfollowed := f.own != nil || f.worst().AtLeast(value.Varying)
	judged := it.job.doubts.Take()
	f.note(judged)
	if r.Status == event.Failed && !r.LockFailed && it.job.ctx.Err() == nil {
		if excuse := it.excuse(); excuse != nil {
			f.note(excuse)
			r.setFailureAside()
		}
	}
	if cmp.Or(p.spec, it.task.Module.Spec).Has(modspec.Guard) && f.mayStopHost() {
		preview.Hold(step)
	}
	reallyChanged := f.forced && r.Changed
	if reallyChanged {
		f.Assume("has check_mode: false, and has really changed something")
	}
	doubt := f.worst()
	r.Foresight = &event.Foresight{Step: step.ID, Ran: f.forced, Changes: shownChanges(f.changes)}
	cause := preview.Doubt(step)
	if doubt != nil {
		cause = preview.Blame(step, doubt)
	}
	if cause != nil {
		r.Foresight.Certainty, r.Foresight.Cause = event.Assumed, cause
	}
	if doubt.AtLeast(value.Varying) {
		r.Foresight.Certainty = event.Unknown
		it.guessStatus(r, judged)
		unfollowed = it.mayAlterLaterSteps(r, doubt)
	}
	if reallyChanged {
		preview.ReallyChanged(cause)
	}
	if unfollowed || reallyChanged {
		preview.Unfollowed(step, cause, it.mayChangeController(p, doubt))
	}
	if unfollowed && f.mayMakeAnything() {
		preview.MayMakeAnything(step, cause)
	}
	if doubt.AtLeast(value.Varying) && it.task.Module.Spec.Has(modspec.ChangesInventory) {
		preview.MayChangeInventory(cause)
	}
	it.doubtVariables(p, r)
	it.obscureWritten(p)
	return r
}

// mayMakeAnything is true for an item that changes packages, or that has no result for a reason of its own.
func (f *forecast) mayMakeAnything() bool {
	doubt := f.worst()
	isPackage := func(change wire.Change) bool { return change.Kind == event.PackageKind }
	return doubt.AtLeast(value.Missing) && doubt.Step == 0 || slices.ContainsFunc(f.changes, isPackage)
}

func (r *Result) setFailureAside() {
	r.Status, r.Err, r.Ignored, r.Fatal = event.OK, nil, false, false
	r.Data.Set("failed", false)
	r.Data.Delete("exception")
}

// guessStatus completes an unknown result.
func (it *item) guessStatus(r *Result, judged *value.Doubt) {
	if r.declined && it.forecast.mayNotRun() { // it is the preview's own check mode that the module has declined
		r.Status, r.declined = event.OK, false
		r.Changed = !it.task.Module.Spec.Has(modspec.ReadsOnly) && (it.task.ChangedWhen == nil || it.task.ChangedWhen[0].Test != false)
		r.Data = value.NewMap("changed", r.Changed)
	}
	mayChange := r.Changed || it.task.ChangedWhen != nil && judged.AtLeast(value.Varying)
	// With other arguments, a module that finds nothing to do may find something.
	mayChange = mayChange || it.forecast.arguments.AtLeast(value.Varying) && it.task.ChangedWhen == nil && !it.task.Module.Spec.Has(modspec.ReadsOnly)
	if mayChange && r.Status == event.OK {
		r.MayNotify = true
	}
}

// mayAlterLaterSteps is false for an unknown result that reaches them only through its variables, which carry their own doubt.
func (it *item) mayAlterLaterSteps(r *Result, doubt *value.Doubt) bool {
	spec := it.task.Module.Spec
	onlyVariables := spec.Has(modspec.NoConnection) && !spec.Has(modspec.Guard|modspec.SetsFacts|modspec.ChecksArguments)
	if it.task.Includes() {
		return len(r.Includes) == 0 || it.forecast.arguments.AtLeast(value.Varying)
	}
	return isOwnLookup(doubt) || it.forecast.mayFail || !onlyVariables || !spec.Has(modspec.ReadsOnly) || it.task.FailedWhen != nil
}

// mayChangeController reports whether a step that could not be followed may write on the controller.
func (it *item) mayChangeController(p *prepared, doubt *value.Doubt) bool {
	spec := cmp.Or(p.spec, it.task.Module.Spec)
	switch {
	case spec.Has(modspec.ReadsOnly):
		return isOwnLookup(doubt)
	case spec == nil || spec.Has(modspec.ChangesController) || isOwnLookup(it.forecast.arguments) || isOwnLookup(it.forecast.condition):
		return true
	}
	return it.worksOnController(p)
}

func (it *item) workingHost(p *prepared) string { return cmp.Or(p.delegate, it.job.Host.Name) }

// worksOnController is true in doubt.
func (it *item) worksOnController(p *prepared) bool {
	defer it.job.doubts.Take()
	session, err := it.session(it.workingHost(p))
	return err != nil || session.Endpoint().Local
}

// addForesight gives a loop's result the certainty of its weakest item.
func (r *Result) addForesight(item *Result) {
	if item.Foresight == nil {
		return
	}
	if r.Foresight == nil {
		r.Foresight = &event.Foresight{Step: item.Foresight.Step}
	}
	if item.Foresight.Certainty > r.Foresight.Certainty {
		r.Foresight.Certainty, r.Foresight.Cause = item.Foresight.Certainty, item.Foresight.Cause
	}
	r.Foresight.Ran = r.Foresight.Ran || item.Foresight.Ran
	r.MayNotify = r.MayNotify || item.MayNotify
	r.surelyChanged = r.surelyChanged || item.SurelyChanged()
	r.doubt = value.Worse(r.doubt, item.doubt)
}

// SurelyChanged reports whether a preview's result, or one of its items, is a change that is at least assumed.
func (r *Result) SurelyChanged() bool {
	return r.surelyChanged || r.Changed && !r.Looped && r.Foresight.Certainty != event.Unknown
}
