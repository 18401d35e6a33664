package reporter

import (
	"strings"

	"hoist/runner/internal/base/event"
)

// oneline is the format of ad hoc commands with -o.
type oneline struct{ *Printer }

func newOneline(p *Printer) (event.Sink, error) { return &oneline{p}, nil }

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
		o.printf(tone, "%s | %s!: %s", r.Host, word, unbroken(r.Data.StrOr("msg", "")))
	case ranCommand(r):
		output := "(stdout) " + r.Data.StrOr("stdout", "")
		if stderr := r.Data.StrOr("stderr", ""); stderr != "" {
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
	return compact(o.abridgedResult(r), choose(showsData(r) || o.Verbosity > 2, "    ", ""))
}

func unbroken(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`)
}
