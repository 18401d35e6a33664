package record

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/event"
	"hoist/runner/internal/report"
	"hoist/runner/internal/value"
)

// A record keeps this many bytes of one text, and of one diff.
const (
	maxText = 8 << 10
	maxDiff = 64 << 10
)

// translator turns events into lines.
type translator struct {
	started     time.Time
	diffContext int
	// busySince holds when each host began the task that it is at.
	busySince map[string]time.Time
	warned    map[string]bool
}

func newTranslator(started time.Time, diffContext int) translator {
	return translator{started: started, diffContext: diffContext, busySince: map[string]time.Time{}, warned: map[string]bool{}}
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (t *translator) now() float64 { return seconds(time.Since(t.started)) }

// line returns nil for an event that is not kept.
func (t *translator) line(e event.Event) (line *Line) {
	switch e := e.(type) {
	case *event.HostStart:
		t.busySince[e.Host] = time.Now()
	case *event.Result:
		line = t.result(e)
	case *event.PlaybookStart:
		line = &Line{Type: TypePlaybook, Path: e.Path, Plays: e.Plays}
	case *event.PlayStart:
		line = &Line{Type: TypePlay, Name: e.Name, Number: e.Number, Strategy: e.Strategy, Hosts: e.Hosts}
	case *event.TaskStart:
		task := e.Task
		line = &Line{Type: TypeTask, Task: task.ID, Name: task.Title(), Action: task.Action, Path: task.Pos.File, Line: task.Pos.Line}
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
		if text := clip(e.Text, maxText); !t.warned[text] {
			t.warned[text] = true
			line = &Line{Type: TypeWarning, Text: text, Path: e.Pos.File, Line: e.Pos.Line}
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
		Changed: r.Changed, Ignored: r.Ignored, Rescued: r.Rescued, Delegate: r.Delegate,
	}
	if failed {
		line.Output = outputOf(r.Data)
	}
	if r.Changed && len(r.Diffs) > 0 {
		line.Diff = clip(report.DiffText(r.Diffs, t.diffContext), maxDiff)
	}
	if r.IsItem {
		if !failed && line.Diff == "" {
			return nil
		}
		line.Type, line.Name = TypeItem, clip(value.Str(r.Label), 200)
	} else if since, busy := t.busySince[r.Host]; busy {
		line.Took = seconds(time.Since(since))
		delete(t.busySince, r.Host)
	}
	return line
}

func outputOf(data *value.Map) *Output {
	text := func(key string) string {
		if v := data.At(key); v != nil {
			return clip(value.Str(v), maxText)
		}
		return ""
	}
	out := &Output{
		Message: cmp.Or(text("msg"), text("censored")),
		Stdout:  cmp.Or(text("stdout"), text("module_stdout")), Stderr: cmp.Or(text("stderr"), text("module_stderr")),
	}
	if rc, ok := data.At("rc").(int); ok {
		out.RC = &rc
	}
	if *out == (Output{}) {
		out.Message = clip(value.JSON(data, value.JSONOptions{SortKeys: true}), maxText)
	}
	return out
}

// clip keeps both ends of a long text: a command says what it set out to do first, and what went wrong last.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := strings.ToValidUTF8(text[:limit/2], ""), strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-limit, tail)
}
