package stream

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
)

func (l *playLog) result(r *event.Result) {
	if l.hides(r) {
		l.moduleWarnings(r)
		return
	}
	l.under(r.Task)
	l.moduleWarnings(r)
	switch r.Status {
	case event.OK:
		l.succeeded(r)
	case event.Skipped:
		l.skipped(r)
	case event.Failed, event.Unreachable:
		l.failed(r)
	}
}

func (l *playLog) hides(r *event.Result) bool {
	switch r.Status {
	case event.Skipped:
		return !l.cfg.DisplaySkippedHosts
	case event.OK:
		return !r.Changed && !l.cfg.DisplayOKHosts
	}
	return false
}

func (l *playLog) succeeded(r *event.Result) {
	if r.Style == event.Silent || r.Looped {
		return
	}
	if r.Changed && len(r.Diffs) > 0 {
		if diff := l.diffLine(r.Diffs); len(diff.Spans) > 0 {
			l.Write(diff)
		}
	}
	text := choose(r.Changed, "changed: [", "ok: [") + hostLabel(r.Host, r.Delegate, r.Address) + "]"
	if r.IsItem {
		text += " => " + itemLabel(r)
	}
	l.print(choose(r.Changed, screen.Changed, screen.OK), text+l.details(r))
}

func (l *playLog) skipped(r *event.Result) {
	text := "skipping: [" + r.Host + "]"
	if r.IsItem {
		text += " => " + itemLabel(r) + " "
	} else if r.Data.Has("results") {
		r = edit(r, func(r *event.Result) { r.Data = without(r.Data, "results") })
	}
	l.print(screen.Skipped, text+l.details(r))
}

func (l *playLog) failed(r *event.Result) {
	l.explain(r)
	host := hostLabel(r.Host, r.Delegate, r.Address)
	line := func(tone screen.Tone, text string) {
		l.Write(screen.Text(tone, text+" => "+l.dump(r)).OnStderr(l.cfg.DisplayFailedStderr))
	}
	switch {
	case r.IsItem:
		line(screen.Failed, "failed: ["+host+"] "+itemLabel(r))
		return
	case r.Status == event.Unreachable:
		line(screen.Unreachable, "fatal: ["+host+"]: UNREACHABLE!")
	case !summarises(r) || isDebug(r) && !r.NoLog: // Ansible sums up a failed loop for debug alone
		if l.verbosity < 2 && l.cfg.ShowTaskPathOnFailure {
			l.path(r.Task)
		}
		line(screen.Failed, "fatal: ["+host+"]: FAILED!")
	}
	if r.Ignored {
		l.print(screen.Skipped, "...ignoring")
	}
}

// details returns the data of a result that did not fail, if it is to be shown.
func (l *playLog) details(r *event.Result) string {
	if action := shortName(r.Task.Resolved); r.Status == event.OK && (action == "setup" || action == "gather_facts") {
		return ""
	}
	if r.Style == event.Quiet || l.verbosity == 0 && !speaks(r) {
		return ""
	}
	return " => " + l.dump(r)
}

func itemLabel(r *event.Result) string {
	if r.NoLog {
		return "(item=(censored due to no_log))"
	}
	return "(item=" + value.Str(r.Label) + ")"
}
