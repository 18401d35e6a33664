// Package live shows what a run is waiting for: in a status area on a terminal, and else in a line now and then.
package live

import (
	"sync"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

const (
	tick = 200 * time.Millisecond
	// A run that is over sooner than this needs no status.
	statusAfter = 700 * time.Millisecond
	// A silence gets its first line after firstReminder, and no two lines come closer than reminderGap.
	firstReminder = 15 * time.Second
	reminderGap   = time.Minute
)

// View is a sink. It must be closed.
type View struct {
	console *screen.Console
	// status chooses the status area over reminders.
	status   bool
	reminded time.Time

	mu       sync.Mutex
	progress *progress
	timer    *time.Timer
}

// New starts a view. With status, it draws on the console if that is a terminal.
func New(console *screen.Console, status bool) *View {
	v := &View{console: console, status: status && console.CanShowStatus(), progress: newProgress(time.Now())}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.timer = time.AfterFunc(statusAfter, v.tick)
	return v
}

// Emit implements event.Sink.
func (v *View) Emit(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	was := v.progress.active
	v.progress.update(e, time.Now())
	if was && !v.progress.active {
		v.console.HideStatus()
	}
}

func (v *View) tick() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.timer != nil {
		v.refresh(time.Now(), v.console.Silence())
		v.timer.Reset(tick)
	}
}

func (v *View) refresh(now time.Time, silence time.Duration) {
	if v.status {
		v.console.ShowStatus(func(columns, rows int) []screen.Line { return v.progress.draw(now, columns, rows) })
	} else if silence >= firstReminder && now.Sub(v.reminded) >= reminderGap {
		if text := v.progress.sentence(now); text != "" {
			v.reminded = now
			v.console.Write(screen.Text(screen.Verbose, "[hoist] "+text).OnStderr(true))
		}
	}
}

// Close erases the status.
func (v *View) Close() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.timer.Stop()
	v.timer = nil
	v.console.HideStatus()
	return nil
}
