package task

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// noTraceback is the exception of a failed result, which playbooks test for.
const noTraceback = "(traceback unavailable)"

// Result is how a task, or one loop item, ended for one host.
type Result struct {
	Status  event.Status
	Changed bool
	// Data is what register keeps, and Args are the task's arguments as they were rendered.
	Data, Args *value.Map
	Err        error

	Style         event.Style
	NoLog, Looped bool
	// Delegate is the host that did the work, if another.
	Delegate string
	// OwnTask is set for a failure whose banner has a name that was rendered for another host.
	OwnTask *event.Task

	// Ignored is ignore_errors or ignore_unreachable, for a result that needs it; Fatal is any_errors_fatal.
	Ignored, Fatal bool
	// Terminal failures are past any rescue.
	Terminal bool
	// HoldsLock says that the task took the project's lock, which the caller must release. LockFailed says that it could not be had.
	HoldsLock, LockFailed bool

	Effects  []Effect
	Notify   []string
	Includes []Include
	// UnknownInclude says that a preview which is being recorded does not know all that the task includes.
	UnknownInclude bool

	// Foresight is nil outside a preview. MayNotify says that an unknown result may be a change.
	Foresight *event.Foresight
	MayNotify bool
	// doubt is that about the registered value, and surelyChanged serves a loop's result.
	doubt         *value.Doubt
	surelyChanged bool

	// declined says that the module was reached and skipped the work itself, as in check mode.
	declined bool
	// trusted says that none of Data came from a host or a lookup.
	trusted bool
	diffs   []*value.Map
	listing action.Listing
	// msgIsErr says that the msg in Data is Err without its place, which events add.
	msgIsErr bool
	// address is where the delegate was reached, and hostAddress is the ansible_host of the task's own host.
	address, hostAddress string
	// cutOff says that an interrupt ended the task.
	cutOff bool
}

// Effect is a change to the run's state that a task asks for.
type Effect struct {
	Change action.Effect
	// Host names the one host that it is for. Without one, it is for the task's host and any that share its result.
	Host string
	Pos  diag.Pos
}

// PassedOver reports whether the task was not for this host, so that a run_once task is still to run for another.
func (r *Result) PassedOver() bool {
	return r.Status == event.Skipped && !r.declined
}

// WentWrong reports whether the task failed or lost its host, ignored or not.
func (r *Result) WentWrong() bool {
	return r.Status == event.Failed || r.Status == event.Unreachable
}

// Stops reports whether the host cannot simply go on.
func (r *Result) Stops() bool {
	return r.WentWrong() && !r.Ignored
}

// FailWith turns the result into the failure that err describes.
func (r *Result) FailWith(err error) {
	status, key := event.Failed, "failed"
	if action.IsUnreachable(err) {
		status, key = event.Unreachable, "unreachable"
	}
	r.Status, r.Err = status, err
	if r.Data == nil {
		r.Data = value.NewMap()
	}
	r.Data.Set("changed", r.Changed)
	r.Data.Set(key, true)
	r.Data.Set("msg", diag.Unplaced(err))
	r.msgIsErr = true
}

// Registered is the data less the invocation, which -vvv adds for display: verbosity must not change a variable.
func (r *Result) Registered() any {
	data := r.Data
	if data.Has("invocation") {
		data = data.Clone()
		data.Delete("invocation")
	}
	return value.Doubted(markedUnless(r.trusted, data), r.doubt)
}

func markedUnless(trusted bool, v any) any {
	if trusted {
		return v
	}
	return value.Unsafe{Value: v}
}

// Event is the result as reporters see it.
func (r *Result) Event(host string, task *event.Task) *event.Result {
	shown := &event.Result{
		Host: host, Delegate: r.Delegate, Address: r.address, Task: task, Status: r.Status, Changed: r.Changed, Ignored: r.Ignored,
		NoLog: r.NoLog, Style: r.Style, Data: r.Data, Diffs: r.diffs, Looped: r.Looped, Err: r.Err,
		Resources: r.listing.Resources, Warnings: r.listing.Warnings, HostAddress: r.hostAddress, CutOff: r.cutOff,
		Foresight: r.Foresight,
	}
	if r.Err != nil && r.msgIsErr {
		shown.Data = r.Data.Clone()
		shown.Data.Set("msg", diag.Line(r.Err))
	}
	if r.NoLog {
		shown.Data, shown.Diffs, shown.Err = value.NewMap("censored", censored), nil, nil
		shown.Resources, shown.Warnings = nil, nil
		for _, key := range []string{"attempts", "changed", "retries"} {
			if v, ok := r.Data.Get(key); ok {
				shown.Data.Set(key, v)
			}
		}
	}
	return shown
}

// MadeEffects are the effects that count: those of a task that succeeded.
func (r *Result) MadeEffects() []Effect {
	if r.Status != event.OK {
		return nil
	}
	return r.Effects
}
