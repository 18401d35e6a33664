package reporter

import (
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
)

// ResultWarnings returns the sink that shows the warnings of results and nothing else, for a preview.
func ResultWarnings(p *Printer) event.Sink {
	log := &resourceLog{Printer: p}
	return event.SinkFunc(func(e event.Event) {
		switch e := e.(type) {
		case *event.Result:
			p.moduleWarnings(e)
			log.listWarnings(e)
		case *event.Stats:
			log.listRepeatedWarnings()
		}
	})
}

// FailureText is what the console says of a failure, with its place only if that is not the task's own.
func FailureText(r *event.Result) string {
	err := failure(r)
	text := err.Error()
	if pos := diag.PosOf(err); pos.Known() && (pos.File != r.Task.Pos.File || pos.Line != r.Task.Pos.Line) {
		text += "\nOrigin: " + pos.String()
	}
	return strings.TrimSpace(text + "\n" + diag.HintOf(err))
}
