package task

import (
	"cmp"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/reviewed"
)

// beginRecording starts to record an item that has been prepared, or has failed to be, if the real run may send it.
func (it *item) beginRecording(p *prepared, err error) {
	f := it.forecast
	if it.runner.Recorder == nil || p.falseCondition != nil && !f.mayNotRun() && !it.job.loopDoubt.AtLeast(value.Varying) {
		return
	}
	request := it.reviewRequest(p)
	known := err == nil && p.falseCondition == nil && !f.arguments.AtLeast(value.Varying)
	// An item that may not run is held to its arguments only if nothing can alter them.
	if known && (!f.mayNotRun() || f.arguments == nil && !request.GuessedItems) {
		request.Rendered = new(p.request)
	}
	it.record(request, known)
}

// recordUnknownLoop records a task whose loop gave no items to preview.
func (it *item) recordUnknownLoop(r *Result) {
	if it.runner.Recorder == nil || r.PassedOver() && !it.forecast.mayNotRun() {
		return
	}
	it.record(it.reviewRequest(&prepared{}), false)
	if it.recording != nil {
		it.recording.End(reviewed.Foreseen{MayRepeat: true, Acts: true})
	}
	it.recordSteering(r)
}

// record takes whether the arguments are known.
func (it *item) record(request reviewed.Request, known bool) {
	switch {
	case it.task.Includes():
		it.job.unknownInclude = it.job.unknownInclude || !known
	case !reviewed.ChangesNothing(it.task, request.Module.Spec):
		it.findEndpoint(&request, known)
		it.recording = it.runner.Recorder.Begin(request)
	}
}

// recordSteering records a task that changes nothing, if the tasks after it cannot be held to what it gives:
// that is unknown, or is a variable made of what a host or a lookup has said.
func (it *item) recordSteering(r *Result) {
	if it.runner.Recorder == nil || !reviewed.Steers(it.task) {
		return
	}
	known := !value.Worse(it.forecast.worst(), it.job.doubts.Worst).AtLeast(value.Varying)
	passesOn := it.task.Module.Spec.Has(modspec.SetsArguments|modspec.ChangesInventory) && it.templar.Tainted() && !r.PassedOver()
	if !known || passesOn {
		it.runner.Recorder.NoteSteering(it.reviewRequest(&prepared{}), known)
		it.recordLookedUp()
	}
}

// recordLookedUp takes what the job's lookups have given so far, which includes those of its loop.
func (it *item) recordLookedUp() {
	if doubts := &it.job.doubts; len(doubts.LookedUp) > 0 {
		it.runner.Recorder.NoteLookedUp(it.reviewRequest(&prepared{}), doubts.LookedUp)
		doubts.LookedUp = nil
	}
}

// findEndpoint says where the request goes, if the real run's is sure to go there too. It connects to nothing.
func (it *item) findEndpoint(request *reviewed.Request, known bool) {
	job := it.job
	switch written := it.task.Setting(playbook.DelegateTo).(type) {
	case string:
		request.Delegate = written
	case *value.Template:
		if !known {
			request.Delegate = ""
			return
		}
	}
	guessedItems := request.GuessedItems || job.loopDoubt.AtLeast(value.Varying)
	if guessedItems && slices.ContainsFunc(it.task.AllSettings(), isTemplated) {
		return
	}
	earlier := job.doubts.Take()
	defer func() { job.doubts.Worst = earlier }()
	session, err := it.realSession(cmp.Or(request.Delegate, job.Host.Name), nil)
	if err == nil && !job.doubts.Worst.AtLeast(value.Varying) {
		request.Endpoint = new(session.Endpoint())
	}
}

func isTemplated(setting playbook.Setting) bool {
	_, templated := setting.Value.(*value.Template)
	return templated
}

// endRecording comes once the item has its result, and before that is assessed.
func (it *item) endRecording(r *Result) {
	it.recordSteering(r)
	if it.recording == nil {
		return
	}
	f := it.forecast
	if f.arguments.AtLeast(value.Varying) || f.mayNotRun() {
		it.recordLookedUp()
	}
	unfollowed := value.Worse(f.arguments, f.own).AtLeast(value.Varying)
	it.recording.End(reviewed.Foreseen{
		MayNotRun: f.mayNotRun(), MayRepeat: it.job.loopDoubt.AtLeast(value.Varying), ContentKnown: !f.arguments.AtLeast(value.Varying),
		// What is really run has made its change by the time of the next preview.
		Acts:    !f.forced && (unfollowed || r.Changed || r.WentWrong() || len(f.changes) > 0),
		Changes: f.changes,
	})
}
