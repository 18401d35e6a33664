package reporter

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/protocol/modspec"
)

func (d *defaultFormat) result(r *event.Result) {
	if d.hides(r) {
		d.moduleWarnings(r)
		return
	}
	d.under(r.Task)
	d.moduleWarnings(r)
	switch r.Status {
	case event.OK:
		d.succeeded(r)
	case event.Skipped:
		d.skipped(r)
	case event.Failed, event.Unreachable:
		d.failed(r)
	}
}

func (d *defaultFormat) hides(r *event.Result) bool {
	switch r.Status {
	case event.Skipped:
		return !d.cfg.DisplaySkippedHosts
	case event.OK:
		return !r.Changed && !d.cfg.DisplayOKHosts
	}
	return false
}

func (d *defaultFormat) succeeded(r *event.Result) {
	if r.Style == event.Silent || r.Looped {
		return
	}
	if r.Changed && len(r.Diffs) > 0 {
		if diff := d.diffLine(r.Diffs); len(diff.Spans) > 0 {
			d.Write(diff)
		}
	}
	text := choose(r.Changed, "changed: [", "ok: [") + hostLabel(r.Host, r.Delegate, r.Address) + "]"
	if r.IsItem {
		text += " => " + itemLabel(r)
	}
	d.print(choose(r.Changed, screen.Changed, screen.OK), text+d.details(r))
}

func (d *defaultFormat) skipped(r *event.Result) {
	text := "skipping: [" + r.Host + "]"
	if r.IsItem {
		text += " => " + itemLabel(r) + " "
	} else if r.Data.Has("results") {
		brief := *r
		brief.Data = without(r.Data, "results")
		r = &brief
	}
	d.print(screen.Skipped, text+d.details(r))
}

func (d *defaultFormat) failed(r *event.Result) {
	d.explain(r)
	host := hostLabel(r.Host, r.Delegate, r.Address)
	line := func(tone screen.Tone, text string) {
		d.Write(screen.Text(tone, text+" => "+d.dump(r)).OnStderr(d.cfg.DisplayFailedStderr))
	}
	switch {
	case r.IsItem:
		line(screen.Failed, "failed: ["+host+"] "+itemLabel(r))
		return
	case r.Status == event.Unreachable:
		line(screen.Unreachable, "fatal: ["+host+"]: UNREACHABLE!")
	case !summarises(r) || isDebug(r) && !r.NoLog: // Ansible sums up a failed loop for debug alone
		if d.Verbosity < 2 && d.cfg.ShowTaskPathOnFailure {
			d.path(r.Task)
		}
		line(screen.Failed, "fatal: ["+host+"]: FAILED!")
	}
	if r.Ignored {
		d.print(screen.Skipped, "...ignoring")
	}
}

// details returns the data of a result that did not fail, if it is to be shown.
func (d *defaultFormat) details(r *event.Result) string {
	if r.Status == event.OK && specOf(r).Has(modspec.GathersFacts) {
		return ""
	}
	if r.Style == event.Quiet || d.Verbosity == 0 && !showsData(r) {
		return ""
	}
	return " => " + d.dump(r)
}

func itemLabel(r *event.Result) string {
	if r.NoLog {
		return "(item=(censored due to no_log))"
	}
	return "(item=" + value.Str(r.Label) + ")"
}
