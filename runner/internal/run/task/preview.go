package task

import (
	"errors"
	"sync"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// forecast is what a preview learns of one item.
type forecast struct {
	// condition is the doubt about whether the item runs at all, and arguments that about what it is asked to do. Either may be nil.
	condition, arguments *value.Doubt
	// ruledOut says that a condition which will be another in the real run is false for the present.
	ruledOut bool
	// forced says that the item is really run, as `check_mode: false` asks.
	forced bool
	// mayFail says that the item could not be rendered with the values of the present.
	mayFail bool

	// mu guards the rest, since an action may run several requests at once.
	mu sync.Mutex
	// own is the doubt that the item's work has met. If it is Missing, there is no result.
	own     *value.Doubt
	varying []string
	changes []wire.Change
	// reached says that the outcome depends on a host.
	reached bool
}

func (f *forecast) note(doubt *value.Doubt) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.own = value.Worse(f.own, doubt)
}

func (f *forecast) Assume(reason string) { f.note(&value.Doubt{Level: value.Assumed, Reason: reason}) }

func (f *forecast) GiveUp(reason string) error {
	f.note(&value.Doubt{Level: value.Missing, Reason: reason})
	return &host.UnforeseenError{Reason: reason}
}

func (f *forecast) Foresee(change wire.Change) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changes = append(f.changes, change)
}

func (f *forecast) Varies(keys ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.varying = append(f.varying, keys...)
}

// mayNotRun reports whether the item's condition is unknown.
func (f *forecast) mayNotRun() bool { return f.condition.AtLeast(value.Varying) }

// holdsForThePresent reports whether the item is unknown only by values that vary, and would run with those that they have.
func (f *forecast) holdsForThePresent() bool {
	worst := f.worst()
	return !f.ruledOut && worst != nil && worst.Level == value.Varying
}

// mayStopHost reports whether a guard may fail, though it is not shown to. A condition that is false for the present rules that out.
func (f *forecast) mayStopHost() bool {
	isUndecided := value.Worse(f.arguments, f.own).AtLeast(value.Missing)
	return isUndecided && (!f.ruledOut || f.condition.AtLeast(value.Missing))
}

// worst is the worst of the item's doubts.
func (f *forecast) worst() *value.Doubt {
	return value.Worse(value.Worse(f.condition, f.arguments), f.own)
}

// foresee is item.run in a preview.
func (it *item) foresee() *Result {
	f := &forecast{}
	it.forecast = f
	p, err := it.prepare()
	f.arguments = value.Worse(it.job.doubts.Take(), it.job.loopDoubt)
	if !p.spec.Has(modspec.NoConnection) {
		f.arguments = value.Worse(f.arguments, value.DoubtWithin(p.request.Args))
	}
	r := &Result{Args: p.request.Args, Delegate: p.shownDelegate, Notify: p.notify, NoLog: p.noLog}
	it.beginRecording(p, err)
	switch {
	case p.falseCondition != nil:
		// The items of a loop that varies may be others, and then so may be what their conditions give.
		f.arguments = it.job.loopDoubt
		r = it.skipped(p.falseCondition)
	case f.arguments.AtLeast(value.Missing) || err != nil && f.worst().AtLeast(value.Varying):
		it.leaveUnrun(p, r, err)
	case err != nil:
		r = it.conclude(r, err)
	case p.include != nil:
		r.askToInclude(it.markedTarget(*p.include))
		r = it.conclude(r, nil)
	default:
		it.setPreviewModes(p)
		r = it.conclude(r, it.perform(p, r))
	}
	it.endRecording(r)
	return it.assess(p, r)
}

// setPreviewModes decides how the request is run: on the shadow, in check mode there, or for real.
func (it *item) setPreviewModes(p *prepared) {
	f := it.forecast
	checkMode := it.keywords().optionalFlag(playbook.CheckMode)
	asksToRun := checkMode != nil && !*checkMode && !p.spec.Has(modspec.NoConnection)
	f.forced = asksToRun && !f.ruledOut && !f.condition.AtLeast(value.Missing) && !it.runner.Preview.IsHeld(it.job.Host.Name)
	switch {
	case f.forced:
		return
	case f.mayNotRun():
		// This shows what the task would do if it ran, and leaves the shadow as it is.
		p.request.Check = true
	}
	if p.request.Async > 0 && p.poll > 0 {
		p.request.Async = 0
		f.Assume("runs as a background job")
		f.Varies("")
	}
}

// previewAction returns the action that stands for the item's in a preview.
func (it *item) previewAction(p *prepared) action.Action {
	reason := ""
	switch {
	case it.forecast.forced:
	case p.foreign != nil:
		reason = "runs a module that is not native"
	case p.request.Async > 0:
		reason = "starts a background job"
	}
	if reason == "" {
		return p.action()
	}
	return func(*action.Context) (*action.Outcome, error) { return nil, it.forecast.GiveUp(reason) }
}

// reviewAnswer takes in what the action has read, and replaces an answer that is no result with a placeholder.
func (it *item) reviewAnswer(p *prepared, a *answer) {
	f := it.forecast
	f.arguments = value.Worse(f.arguments, it.job.doubts.Take())
	if f.forced {
		it.doubtRealAnswer(p)
	}
	if unforeseen, ok := errors.AsType[*host.UnforeseenError](a.err); ok {
		f.note(&value.Doubt{Level: value.Missing, Reason: unforeseen.Reason})
	}
	failed := a.err != nil || a.outcome.Reply.Status == event.Failed
	// A host that is down is not made reachable by a guess, and a command that has really run may be meant to fail.
	stands := action.IsUnreachable(a.err) && !f.own.AtLeast(value.Missing) || a.cancelled || f.forced && a.err == nil
	if stands {
		return
	}
	if failed {
		f.note(it.excuse())
	}
	if !f.own.AtLeast(value.Missing) && !f.arguments.AtLeast(value.Missing) {
		return
	}
	data := placeholder(p.spec)
	if a.err != nil {
		data.Set("msg", a.err.Error())
	} else if msg, said := a.outcome.Reply.Data.Get("msg"); said && failed {
		data.Set("msg", msg)
	}
	effects := a.outcome.Effects
	*a = answer{attempt: a.attempt, outcome: action.Outcome{Reply: wire.NewReply(data), Effects: effects}, python: a.python}
}

// awaitsChange ends an item whose `until` does not hold yet. Only time, or what the preview cannot follow, could make it.
func (it *item) awaitsChange(r *Result) {
	f := it.forecast
	f.note(it.job.doubts.Take())
	f.note(&value.Doubt{Level: value.Missing, Reason: "is tried again until a condition holds"})
	r.setFailureAside()
}

// doubtRealAnswer notes how far a task that has really run has seen what it will in the real run.
func (it *item) doubtRealAnswer(p *prepared) {
	f := it.forecast
	f.reached = true
	here, anywhere := it.runner.Preview.Changed(it.workingHost(p), it.worksOnController(p))
	const reason = "has check_mode: false, and so does not see what earlier tasks would change"
	switch {
	case here:
		f.note(&value.Doubt{Level: value.Varying, Reason: reason})
	case anywhere:
		f.Assume(reason)
	}
}

// placeholder is the data of a result that is not known.
func placeholder(spec *modspec.Spec) *value.Map {
	return value.NewMap("changed", !spec.Has(modspec.ReadsOnly))
}

// leaveUnrun makes r the result of an item whose arguments are not known.
func (it *item) leaveUnrun(p *prepared, r *Result, err error) {
	f := it.forecast
	worst := f.worst()
	f.arguments = worst.At(value.Missing)
	r.Data = placeholder(it.task.Module.Spec)
	if err != nil && !worst.AtLeast(value.Missing) {
		r.Data.Set("msg", err.Error())
		f.mayFail = true
	}
	r.Changed = r.Data.At("changed") == true
	keywords := it.keywords()
	it.prepareReport(p, keywords)
	r.Notify, r.NoLog = p.notify, p.noLog
	if len(it.task.ChangedWhen) == 1 && it.task.ChangedWhen[0].Test == false {
		r.Changed = false
		r.Data.Set("changed", false)
	}
	it.job.doubts.Take()
}

// isOwnLookup reports whether a doubt, which may be nil, comes of a lookup that the task which met it would have run.
func isOwnLookup(doubt *value.Doubt) bool { return doubt.AtLeast(value.Missing) && doubt.Step == 0 }

func doubtOf(cause *event.Cause, level value.DoubtLevel) *value.Doubt {
	return &value.Doubt{Level: level, Step: cause.Step, Reason: cause.Reason}
}
