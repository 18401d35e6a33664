package stream

import (
	"cmp"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

// finalResult returns e if it ends a task. The formats that know nothing of loop items report only those.
func finalResult(e event.Event) (*event.Result, bool) {
	r, ok := e.(*event.Result)
	return r, ok && !r.IsItem && (r.Status != event.OK || shortName(r.Task.Resolved) != "meta")
}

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
	action := shortName(r.Task.Resolved)
	return (action == "command" || action == "shell" || action == "raw") && r.Status != event.Unreachable &&
		!r.Data.Has("ansible_job_id") && !r.Data.Has("module_stderr")
}

func exitStatus(r *event.Result) string { return "rc=" + cmp.Or(textAt(r.Data, "rc"), "-1") }

// minimal is the format of ad hoc commands.
type minimal struct{ *printer }

func newMinimal(p *printer) (event.Sink, error) { return &minimal{p}, nil }

func (m *minimal) Emit(e event.Event) {
	r, ok := finalResult(e)
	if r != nil && !r.Looped {
		if diff := m.diffLine(r.Diffs); len(diff.Spans) > 0 {
			m.Write(diff)
		}
	}
	if !ok {
		return
	}
	m.moduleWarnings(r)
	m.explain(r)
	word, tone := verdict(r)
	switch {
	case r.Status == event.Skipped:
		m.printf(tone, "%s | %s", r.Host, word)
	case ranCommand(r):
		output := textAt(r.Data, "stdout") + textAt(r.Data, "stderr") + textAt(r.Data, "msg")
		m.printf(tone, "%s | %s | %s >>\n%s\n", r.Host, word, exitStatus(r), output)
	case r.Status == event.OK:
		m.printf(tone, "%s | %s => %s", r.Host, word, m.format.dump(m.shown(r), true))
	default:
		m.printf(tone, "%s | %s! => %s", r.Host, word, m.format.dump(m.abridgedResult(r), true))
	}
}

// oneline is the format of ad hoc commands with -o.
type oneline struct{ *printer }

func newOneline(p *printer) (event.Sink, error) { return &oneline{p}, nil }

func (o *oneline) Emit(e event.Event) {
	r, ok := finalResult(e)
	if !ok {
		return
	}
	o.moduleWarnings(r)
	word, tone := verdict(r)
	switch {
	case r.Status == event.Skipped:
		o.printf(tone, "%s | %s", r.Host, word)
	case r.Status == event.Unreachable:
		o.printf(tone, "%s | %s!: %s", r.Host, word, unbroken(textAt(r.Data, "msg")))
	case ranCommand(r):
		output := "(stdout) " + textAt(r.Data, "stdout")
		if stderr := textAt(r.Data, "stderr"); stderr != "" {
			output += " (stderr) " + stderr
		}
		o.printf(tone, "%s | %s | %s | %s", r.Host, word, exitStatus(r), unbroken(output))
	case r.Status == event.OK:
		o.printf(tone, "%s | %s => %s", r.Host, word, o.data(r))
	}
	if r.Status == event.Failed {
		o.printf(tone, "%s | %s! => %s", r.Host, word, o.data(r))
	}
}

func (o *oneline) data(r *event.Result) string {
	return compact(o.abridgedResult(r), choose(speaks(r) || o.verbosity > 2, "    ", ""))
}

func unbroken(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`)
}
