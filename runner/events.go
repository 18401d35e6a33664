package runner

import (
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// Event is a [PlayStarted], [TaskStarted], [Result], [Line] or [Warning]. Later releases may add kinds.
// Secrets are masked in all of them, and the caller may keep or change what it is given.
type Event interface{ isEvent() }

// PlayStarted opens a play, or one `serial` batch of it.
type PlayStarted struct {
	Name  string
	Hosts []string
}

// TaskStarted says that the first host has come to a task.
type TaskStarted struct{ Task Task }

// Result ends a task on one host. A loop has one, with its items under "results" in Data.
type Result struct {
	Host   string
	Task   Task
	Status Status
	// Changed may be set whatever the status is.
	Changed bool
	// Ignored and Rescued mark a failure that did not stop the host.
	Ignored, Rescued bool
	// Data is what `register` would hold: nil, bool, int, float64, string, []any and map[string]any.
	Data map[string]any
}

// Line is one that a command printed while it ran.
type Line struct {
	Host, Text string
	Task       Task
	Stderr     bool
}

// Warning is a fault that does not end the run. Each host that meets it may repeat it.
type Warning struct{ Text string }

// Task describes a task. It is comparable, and equal in all events of one start of the task.
type Task struct {
	// Name is the action if the task has no name. Role is "" outside a role.
	Name, Role, Action string
	File               string
	Line               int
	Handler            bool
}

// Status is how a task ended.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Failed      Status = "failed"
	Skipped     Status = "skipped"
	Unreachable Status = "unreachable"
)

func (PlayStarted) isEvent() {}
func (TaskStarted) isEvent() {}
func (Result) isEvent()      {}
func (Line) isEvent()        {}
func (Warning) isEvent()     {}

// publish returns nil for an event that is not public.
func publish(e event.Event) Event {
	switch e := e.(type) {
	case *event.PlayStart:
		return PlayStarted{Name: e.Name, Hosts: slices.Clone(e.Hosts)}
	case *event.TaskStart:
		return TaskStarted{taskOf(e.Task)}
	case *event.Result:
		if !e.IsItem {
			return Result{
				Host: e.Host, Task: taskOf(e.Task), Status: Status(e.Status.String()),
				Changed: e.Changed, Ignored: e.Ignored, Rescued: e.Rescued, Data: plainMap(e.Data),
			}
		}
	case *event.Output:
		return Line{Host: e.Host, Text: e.Line, Task: taskOf(e.Task), Stderr: e.Stderr}
	case *event.Warning:
		return Warning{e.Text}
	}
	return nil
}

func taskOf(t *event.Task) Task {
	return Task{Name: t.Name, Role: t.Role, Action: t.Action, File: t.Pos.File, Line: t.Pos.Line, Handler: t.Handler}
}

func plainMap(m *value.Map) map[string]any {
	copied := make(map[string]any, m.Len())
	for key, v := range m.All() {
		copied[value.Str(key)] = plain(v)
	}
	return copied
}

// plain copies a value into Go's own types. What those lack becomes its text.
func plain(v any) any {
	switch v := v.(type) {
	case nil, bool, int, float64, string:
		return v
	case value.Unsafe:
		return plain(v.Value)
	case value.Bytes:
		return string(v)
	case *value.Map:
		return plainMap(v)
	}
	items, isList := value.Items(v)
	if !isList {
		return value.Str(v)
	}
	copied := make([]any, len(items))
	for i, item := range items {
		copied[i] = plain(item)
	}
	return copied
}
