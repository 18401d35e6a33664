package reporter

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
	"hoist/runner/internal/project/config"
)

// JobEventsName is the stdout callback that ansible-runner asks for.
const JobEventsName = "awx_display"

// JobEvents tells ansible-runner of a run, in its own events. Each frames what the usual callbacks print for it.
type JobEvents struct {
	out *jobStream
	// Inner are the usual reporters. They print with Printer, whose lines are captured.
	Inner    []event.Sink
	Printer  *Printer
	captured *capture

	// playbook and play hold the fields that all their events have.
	playbook, play *value.Map
	taskIDs        map[int]string
	busySince      map[string]time.Time
}

// NewJobEvents returns a sink with no inner reporters yet. The runner stores what they print, so it is masked as stored text is.
func NewJobEvents(console *screen.Console, cfg *config.Config, settings Settings) (*JobEvents, error) {
	captured := &capture{Screen: console}
	p := NewPrinter(captured, Stored, cfg, settings)
	out, err := newJobStream(console, p)
	if err != nil {
		return nil, err
	}
	return &JobEvents{out: out, Printer: p, captured: captured, taskIDs: map[int]string{}, busySince: map[string]time.Time{}}, nil
}

// Original names the stdout reporter that ansible-runner put aside.
func (j *JobEvents) Original() string {
	name := j.Printer.text(option{variable: "ORIGINAL_STDOUT_CALLBACK"})
	if name == "" || name == JobEventsName {
		return choose(j.out.adHoc, "minimal", "default")
	}
	return name
}

// capture is a screen that keeps its lines.
type capture struct {
	screen.Screen
	lines []screen.Line
}

func (c *capture) Write(line screen.Line) { c.lines = append(c.lines, line) }

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Emit implements event.Sink.
func (j *JobEvents) Emit(e event.Event) {
	if r, ok := e.(*event.Result); ok && len(r.Diffs) > 0 && r.Changed && r.Status == event.OK {
		j.diff(r)
		rest := *r
		rest.Diffs = nil
		e = &rest
	}
	j.captured.lines = j.captured.lines[:0]
	for _, sink := range j.Inner {
		sink.Emit(e)
	}
	name, data := j.describe(e)
	if name == "" && len(j.captured.lines) > 0 {
		name, data = "verbose", value.NewMap()
	}
	if name != "" {
		j.send(name, data, j.captured.lines)
	}
}

func (j *JobEvents) diff(r *event.Result) {
	diffs := value.NewList()
	for _, diff := range r.Diffs {
		diffs.Items = append(diffs.Items, diff)
	}
	var lines []screen.Line
	if line := j.Printer.diffLine(r.Diffs); len(line.Spans) > 0 {
		lines = append(lines, line)
	}
	j.send("runner_on_file_diff", j.onHost(r.Host, r.Task, "diff", diffs), lines)
}

func (j *JobEvents) send(name string, own *value.Map, lines []screen.Line) {
	data := j.playbook.Clone()
	data.Update(j.play)
	data.Update(own)
	j.out.send(name, data, lines)
}

// describe returns the name and the data of an event's counterpart, or "" if it has none.
func (j *JobEvents) describe(e event.Event) (string, *value.Map) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		id := newUUID()
		j.playbook, j.play = value.NewMap("playbook", cmp.Or(e.Path, "__adhoc_playbook__"), "playbook_uuid", id), nil
		return "playbook_on_start", value.NewMap("uuid", id)
	case *event.PlayStart:
		if id := newUUID(); !j.out.adHoc {
			j.play = value.NewMap("play", e.Name, "play_uuid", id, "play_pattern", e.Pattern)
			return "playbook_on_play_start", value.NewMap("name", e.Name, "pattern", e.Pattern, "uuid", id)
		}
	case *event.NoHostsMatched:
		return "playbook_on_no_hosts_matched", nil
	case *event.NoHostsRemaining:
		return "playbook_on_no_hosts_remaining", nil
	case *event.TaskStart:
		if data := j.task(e.Task); !j.out.adHoc {
			data.Update(value.NewMap("name", e.Task.Title(), "is_conditional", e.Task.Handler, "uuid", data.At("task_uuid")))
			return "playbook_on_task_start", data
		}
	case *event.HostStart:
		j.busySince[e.Host] = time.Now()
		return "runner_on_start", j.onHost(e.Host, e.Task)
	case *event.Result:
		return j.result(e)
	case *event.Retry:
		return "runner_retry", j.onHost(e.Host, e.Task, "res", without(e.Data))
	case *event.Async:
		return "runner_on_async_" + e.State, j.onHost(e.Host, e.Task, "jid", e.JobID, "res", value.NewMap("ansible_job_id", e.JobID))
	case *event.Included:
		return "playbook_on_include", j.inTask(e.Task, "included_file", e.Name)
	case *event.Notified:
		return "playbook_on_notify", value.NewMap("host", e.Host, "handler", e.Handler)
	case *event.Stats:
		j.play = nil
		return "playbook_on_stats", jobStats(e)
	case *event.Warning:
		if len(j.captured.lines) > 0 {
			name := choose(e.Deprecation, "deprecated", "warning")
			return name, value.NewMap(name, true)
		}
	case *event.Error:
		return "error", value.NewMap("error", true)
	}
	return "", nil
}

func (j *JobEvents) task(t *event.Task) *value.Map {
	if j.taskIDs[t.ID] == "" {
		j.taskIDs[t.ID] = newUUID()
	}
	data := value.NewMap(
		"task", t.Name, "task_uuid", j.taskIDs[t.ID], "task_action", t.Action, "resolved_action", cmp.Or(t.Resolved, t.Action),
		"task_args", "", "task_path", taskPath(t.Pos),
	)
	if args := taskArgs(t); j.Printer.cfg.DisplayArgsToStdout && args != "" {
		data.Set("task_args", args[1:])
	}
	if t.Role != "" {
		data.Set("role", t.Role)
	}
	return data
}

func (j *JobEvents) inTask(t *event.Task, pairs ...any) *value.Map {
	data := j.task(t)
	data.Update(value.NewMap(pairs...))
	return data
}

func (j *JobEvents) onHost(host string, t *event.Task, pairs ...any) *value.Map {
	return j.inTask(t, append([]any{"host", host}, pairs...)...)
}

func (j *JobEvents) result(r *event.Result) (string, *value.Map) {
	data := j.onHost(r.Host, r.Task)
	if r.Status != event.Skipped || r.IsItem {
		data.Set("res", jobResult(r))
	}
	if r.IsItem {
		return "runner_item_on_" + choose(r.Status == event.Unreachable, event.Failed, r.Status).String(), data
	}
	data.Update(value.NewMap("remote_addr", r.Host, "start", nil, "end", nil, "duration", nil))
	if start, busy := j.busySince[r.Host]; busy {
		delete(j.busySince, r.Host)
		end := time.Now()
		data.Update(value.NewMap("start", jobTime(start), "end", jobTime(end), "duration", float64(end.Sub(start).Microseconds())/1e6))
	}
	if r.Status != event.Unreachable {
		data.Set("event_loop", choose[any](r.Task.Lookup == "", nil, r.Task.Lookup))
	}
	if r.Status == event.Failed {
		data.Set("ignore_errors", choose[any](r.Ignored, true, nil))
	}
	return "runner_on_" + r.Status.String(), data
}

func jobResult(r *event.Result) *value.Map {
	res := without(r.Data, "failed", "skipped")
	if r.NoLog {
		return res
	}
	res.Set("_ansible_no_log", false)
	if r.IsItem {
		res.Set("_ansible_item_label", r.Label)
	}
	// AWX keeps its credentials in the environment.
	if facts, ok := res.At("ansible_facts").(*value.Map); ok && facts.Has("ansible_env") {
		res.Set("ansible_facts", without(facts, "ansible_env"))
	}
	return res
}

func jobStats(stats *event.Stats) *value.Map {
	data := value.NewMap()
	for i, name := range []string{"changed", "dark", "failures", "ignored", "ok", "processed", "rescued", "skipped"} {
		counts := value.NewMap()
		for _, h := range stats.Hosts {
			if n := [...]int{h.Changed, h.Unreachable, h.Failed, h.Ignored, h.OK, 1, h.Rescued, h.Skipped}[i]; n > 0 {
				counts.Set(h.Host, n)
			}
		}
		data.Set(name, counts)
	}
	artifacts, _ := stats.Custom.At(runStats).(*value.Map)
	data.Set("artifact_data", artifacts.Clone())
	return data
}
