package reporter

import "hoist/runner/internal/base/event"

// minimal is the format of ad hoc commands.
type minimal struct{ *Printer }

func newMinimal(p *Printer) (event.Sink, error) { return &minimal{p}, nil }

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
		output := r.Data.StrOr("stdout", "") + r.Data.StrOr("stderr", "") + r.Data.StrOr("msg", "")
		m.printf(tone, "%s | %s | %s >>\n%s\n", r.Host, word, exitStatus(r), output)
	case r.Status == event.OK:
		m.printf(tone, "%s | %s => %s", r.Host, word, m.format.dump(m.shown(r), true))
	default:
		m.printf(tone, "%s | %s! => %s", r.Host, word, m.format.dump(m.abridgedResult(r), true))
	}
}
