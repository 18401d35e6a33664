package engine

import (
	"errors"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/action"
)

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// noTraceback is the exception of a failed result, which playbooks test for.
const noTraceback = "(traceback unavailable)"

// result is how a task, or one loop item, ended for one host.
type result struct {
	status  event.Status
	changed bool
	// declined says that the module was reached and skipped the work itself, as in check mode.
	declined bool
	// data is what register keeps. With trusted, none of it came from a host or a lookup.
	data    *value.Map
	trusted bool
	args    *value.Map
	err     error

	style         event.Style
	diffs         []*value.Map
	noLog, looped bool
	// managed is set for a module that lists its resources.
	managed managed
	// delegate is the host that did the work, if another, and address is where it was reached.
	delegate, address string
	// hostAddress is the ansible_host of the task's own host.
	hostAddress string
	cutOff      bool
	ownTask     *event.Task

	// ignored is ignore_errors or ignore_unreachable, for a result that needs it; fatal is any_errors_fatal.
	ignored, fatal bool
	// terminal failures are past any rescue. heldUp says that the project's lock could not be had.
	terminal, heldUp bool
	// locked says that the worker took the project's lock, and leaves it to the scheduler.
	locked   bool
	effects  []placedEffect
	notify   []string
	includes []includeRequest
}

// placedEffect is an effect on the task's own host, or on the named one.
type placedEffect struct {
	action.Effect
	host string
	pos  diag.Pos
}

type includeRequest struct {
	playbook.Target
	label any
	// position tells equal items apart where the included tasks can, through ansible_loop.
	position string
}

// passedOver reports whether the task was not for this host, so that a run_once task is still to run for another.
func (r *result) passedOver() bool {
	return r.status == event.Skipped && !r.declined
}

func (r *result) wentWrong() bool {
	return r.status == event.Failed || r.status == event.Unreachable
}

// stops reports whether the host cannot simply go on.
func (r *result) stops() bool {
	return r.wentWrong() && !r.ignored
}

// failWith turns the result into the failure that err describes.
func (r *result) failWith(err error) {
	if r.data == nil {
		r.data = value.NewMap()
	}
	r.err, r.status = err, event.Failed
	key := "failed"
	if _, lost := errors.AsType[*conn.UnreachableError](err); lost {
		r.status, key = event.Unreachable, "unreachable"
	}
	r.data.Set("changed", r.changed)
	r.data.Set(key, true)
	r.data.Set("msg", diag.Unplaced(err))
}

// readStatus sets the status from the data.
func (r *result) readStatus() {
	r.changed = value.Truthy(r.data.At("changed"))
	switch {
	case value.Truthy(r.data.At("failed")):
		r.status = event.Failed
	case value.Truthy(r.data.At("unreachable")):
		r.status = event.Unreachable
	case value.Truthy(r.data.At("skipped")):
		r.status, r.declined = event.Skipped, true
	default:
		r.status = event.OK
	}
}

// registered is the data less the invocation, which -vvv adds for display: verbosity must not change a variable.
func (r *result) registered() any {
	data := r.data
	if data.Has("invocation") {
		data = data.Clone()
		data.Delete("invocation")
	}
	return markedUnless(r.trusted, data)
}

func markedUnless(trusted bool, v any) any {
	if trusted {
		return v
	}
	return value.Unsafe{Value: v}
}

func (r *result) event(host string, task *event.Task) *event.Result {
	shown := &event.Result{
		Host: host, Delegate: r.delegate, Address: r.address, Task: task, Status: r.status, Changed: r.changed, Ignored: r.ignored,
		NoLog: r.noLog, Style: r.style, Data: r.data, Diffs: r.diffs, Looped: r.looped, Err: r.err,
		Resources: r.managed.resources, Warnings: r.managed.warnings, HostAddress: r.hostAddress, CutOff: r.cutOff,
	}
	if r.err != nil && r.data.At("msg") == diag.Unplaced(r.err) {
		shown.Data = r.data.Clone()
		shown.Data.Set("msg", diag.Line(r.err))
	}
	if r.noLog {
		shown.Data, shown.Diffs, shown.Err = value.NewMap("censored", censored), nil, nil
		shown.Resources, shown.Warnings = nil, nil
		for _, key := range []string{"attempts", "changed", "retries"} {
			if v, ok := r.data.Get(key); ok {
				shown.Data.Set(key, v)
			}
		}
	}
	return shown
}

// addLines gives a command's output as lines too.
func addLines(data *value.Map) {
	for _, key := range []string{"stdout", "stderr"} {
		if text, ok := data.At(key).(string); ok && !data.Has(key+"_lines") {
			data.Set(key+"_lines", value.Strings(value.SplitLines(text, false)))
		}
	}
}
