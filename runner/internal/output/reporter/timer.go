package reporter

import (
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

// timer says how long the run took.
type timer struct {
	*Printer
	start time.Time
}

func newTimer(p *Printer) (event.Sink, error) { return &timer{p, time.Now()}, nil }

func (t *timer) Emit(e event.Event) {
	if _, ok := e.(*event.Stats); ok {
		s := int(time.Since(t.start).Seconds())
		t.banner("PLAYBOOK RECAP")
		t.printf(screen.Plain, "Playbook run took %d days, %d hours, %d minutes, %d seconds\n\n", s/86400, s/3600%24, s/60%60, s%60)
	}
}
