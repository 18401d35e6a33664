package record

import (
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/reporter"
)

// translator turns events into lines.
type translator struct {
	started     time.Time
	diffContext int
	// busySince holds when each host began the task that it is at.
	busySince map[string]time.Time
	warned    map[warning]bool
	// toldChanged has the machines for which a loop's item has been written because it changed them. One is enough to count them.
	toldChanged map[string]bool
	// play is the number of the play that is under way.
	play int
}

type warning struct {
	text string
	pos  diag.Pos
}

func newTranslator(started time.Time, diffContext int) translator {
	return translator{
		started: started, diffContext: diffContext, busySince: map[string]time.Time{}, warned: map[warning]bool{}, toldChanged: map[string]bool{},
	}
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (t *translator) now() float64 { return seconds(time.Since(t.started)) }

// line returns nil for an event that is not kept.
func (t *translator) line(e event.Event) (line *Line) {
	switch e := e.(type) {
	case *event.HostStart:
		t.busySince[e.Host] = time.Now()
		line = &Line{Type: TypeBegin, Host: e.Host, Task: e.Task.ID}
	case *event.Result:
		line = t.result(e)
	case *event.PlaybookStart:
		t.play = 0
		line = &Line{Type: TypePlaybook, Path: e.Path, Plays: e.Plays, Hosts: e.LaterHosts}
	case *event.PlayStart:
		line = &Line{Type: TypePlay, Name: e.Name, Number: e.Number, Strategy: e.Strategy, Hosts: e.Hosts}
		if e.Number != t.play && len(e.AllHosts) > len(e.Hosts) {
			line.AllHosts = e.AllHosts
		}
		t.play = e.Number
	case *event.TaskStart:
		task := e.Task
		line = &Line{Type: TypeTask, Task: task.ID, Name: task.Title(), Action: task.Action, Path: task.Pos.File, Line: task.Pos.Line}
		if task.NamedFor != "" {
			written := event.Task{Role: task.Role, Name: task.Written}
			line.Host, line.Written = task.NamedFor, written.Title()
		}
	case *event.LockWait:
		line = &Line{Type: TypeLockWait, Path: e.Path, Text: e.Holder}
	case *event.LockHeld:
		if e.Held {
			line = &Line{Type: TypeLockTaken, Path: e.Path}
		}
	case *event.PrePhaseStart:
		line = &Line{Type: TypePrePhaseStart}
	case *event.PrePhaseEnd:
		line = &Line{Type: TypePrePhaseEnd}
	case *event.Notified:
		line = &Line{Type: TypeNotified, Host: e.Host, Debt: (*Debt)(&e.Debt)}
	case *event.HandlerDone:
		line = &Line{Type: TypeHandled, Host: e.Host, Debt: (*Debt)(&e.Debt)}
	case *event.HostDone:
		if !e.Failed {
			line = &Line{Type: TypeDone, Host: e.Host}
		}
	case *event.HostStopped:
		line = &Line{Type: TypeStopped, Host: e.Host, Text: e.Reason}
	case *event.Interrupted:
		line = &Line{Type: TypeInterrupted}
	case *event.Warning:
		if key := (warning{clip(e.Text, maxText), e.Pos}); !t.warned[key] {
			t.warned[key] = true
			line = &Line{Type: TypeWarning, Text: key.text, Path: e.Pos.File, Line: e.Pos.Line}
		}
	case *event.Error:
		line = &Line{Type: TypeError, Text: clip(diag.Line(e.Err), maxText)}
	case *event.Stats:
		line = &Line{Type: TypeRecap, Hosts: e.Unfinished}
	}
	if line != nil {
		line.At = t.now()
	}
	return line
}

func (t *translator) result(r *event.Result) *Line {
	failed := r.Status == event.Failed || r.Status == event.Unreachable
	line := &Line{
		Type: TypeResult, Host: r.Host, Task: r.Task.ID, Status: r.Status.String(),
		Changed: r.Changed, Ignored: r.Ignored, Rescued: r.Rescued, CutOff: r.CutOff, Delegate: r.Delegate,
	}
	if r.Changed {
		line.Once, line.Looped = r.Once, r.Looped
	}
	if r.OwnTask != nil {
		line.Name = clip(r.OwnTask.Title(), maxText)
	}
	for _, label := range r.Within {
		line.Within = append(line.Within, clip(value.Str(label), maxValue))
	}
	if failed {
		line.Output = outputOf(r.Data)
	}
	for _, text := range r.Warnings[:min(len(r.Warnings), maxWarnings)] {
		line.Warnings = append(line.Warnings, clip(text, maxValue))
	}
	line.WarningsCut = len(r.Warnings) - len(line.Warnings)
	hasWords := failed || len(r.Resources) > 0 || len(r.Warnings) > 0
	if hasWords {
		line.Address = r.HostAddress
	}
	if r.Changed && len(r.Diffs) > 0 {
		line.Diff = clip(reporter.DiffText(r.Diffs, t.diffContext), maxDiff)
	}
	if r.IsItem {
		line.Type = TypeItem
		if !hasWords && line.Diff == "" {
			return t.ifFirstChange(line)
		}
		line.Name = clip(value.Str(r.Label), maxValue)
	} else if since, busy := t.busySince[r.Host]; busy {
		line.Took = seconds(time.Since(since))
		delete(t.busySince, r.Host)
	}
	return line
}

// ifFirstChange keeps an item that has nothing else to say if it is the first to change its machine: its loop may yet fail, or be cut off.
func (t *translator) ifFirstChange(item *Line) *Line {
	machine := changedBy(item)
	if machine == "" || t.toldChanged[machine] {
		return nil
	}
	t.toldChanged[machine] = true
	return item
}
