package reporter

import (
	"cmp"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/protocol/modspec"
)

// finalResult returns e if it ends a task. The formats that know nothing of loop items report only those.
func finalResult(e event.Event) (*event.Result, bool) {
	r, ok := e.(*event.Result)
	return r, ok && !r.IsItem && (r.Status != event.OK || ShortName(r.Task.Resolved) != "meta")
}

// specOf returns the spec of the native module that has the name of a result's module, or nil.
func specOf(r *event.Result) *modspec.Spec { return modspec.Lookup(r.Task.Resolved) }

// verdict returns the word and tone for how a task ended.
func verdict(r *event.Result) (string, screen.Tone) {
	switch {
	case r.Status == event.Failed:
		return "FAILED", screen.Failed
	case r.Status == event.Unreachable:
		return "UNREACHABLE", screen.Unreachable
	case r.Status == event.Skipped:
		return "SKIPPED", screen.Skipped
	case r.Changed:
		return "CHANGED", screen.Changed
	}
	return "SUCCESS", screen.OK
}

// ranCommand reports whether a result is best shown as a command's status and output.
func ranCommand(r *event.Result) bool {
	spec := specOf(r)
	return spec.Has(modspec.RunsCommand) && spec.ParamsFor(modspec.Script) == nil && r.Status != event.Unreachable &&
		!r.Data.Has("ansible_job_id") && !r.Data.Has("module_stderr")
}

func exitStatus(r *event.Result) string { return "rc=" + cmp.Or(r.Data.StrOr("rc", ""), "-1") }

func failure(r *event.Result) error {
	const prefix = "Task failed: "
	if r.NoLog {
		// An excerpt would show the task's arguments.
		return diag.Errorf(diag.Pos{}, prefix+"no_log hides the reason.\nOrigin: %s", r.Task.Pos)
	}
	message := cmp.Or(r.Data.StrOr("msg", ""), "Unknown error.")
	switch {
	case r.Err != nil:
		message = r.Err.Error()
	case r.Status == event.Unreachable || strings.HasPrefix(message, prefix):
	case specOf(r).Has(modspec.ShowsMessage) || !r.Data.Has("msg"):
		message = "Action failed: " + message
	default:
		message = "Module failed: " + message
	}
	return &diag.Error{Pos: r.Task.Pos, Msg: prefix + strings.TrimPrefix(message, prefix), Cause: r.Err}
}

// summarises reports whether a result only sums up loop items that were reported one by one.
func summarises(r *event.Result) bool { return r.Looped && (r.NoLog || r.Data.Has("results")) }

// taskPath is a place as file:line, which is how Ansible's reports give it.
func taskPath(pos diag.Pos) string { return diag.Pos{File: pos.File, Line: pos.Line}.String() }

// taskArgs lists a task's unrendered arguments after a space, unless no_log hides them.
func taskArgs(t *event.Task) string {
	if t.NoLog {
		return ""
	}
	pairs := make([]string, 0, t.Args.Len())
	for name, v := range t.Args.Fields() {
		pairs = append(pairs, name+"="+value.Str(v))
	}
	return " " + strings.Join(pairs, ", ")
}

func hostLabel(host, delegate, address string) string {
	switch {
	case delegate == "" || delegate == host:
		return host
	case address == "" || address == delegate:
		return host + " -> " + delegate
	}
	return host + " -> " + delegate + "(" + address + ")"
}
