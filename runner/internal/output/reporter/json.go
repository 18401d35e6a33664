package reporter

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/screen"
)

// jsonFormat prints one document when a playbook ends, in the shape of ansible.posix.json.
type jsonFormat struct {
	*Printer
	indent int
	// idPrefix makes the ids of plays and tasks, which are UUIDs, differ between runs.
	idPrefix [6]byte

	plays    []any
	play     *jsonSection
	tasks    *value.List
	lockstep bool
	open     map[jsonSlot]*jsonSection
}

// jsonSlot finds a result's entry. In lock step all hosts share one; otherwise each has its own.
type jsonSlot struct {
	task int
	host string
}

// jsonSection points into the document, at the parts of a play or task that results fill in.
type jsonSection struct{ heading, duration, hosts *value.Map }

func newJSON(p *Printer) (event.Sink, error) {
	indent, err := p.number(option{"ANSIBLE_JSON_INDENT", "defaults", "json_indent", "4"})
	p.dataOnStdout = true
	j := &jsonFormat{Printer: p, indent: max(indent, 0)}
	_, _ = rand.Read(j.idPrefix[:])
	return j, err
}

func (j *jsonFormat) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.PlayStart:
		j.play, j.tasks, j.open = j.section(e.Name, 0, len(j.plays), e.Pos), value.NewList(), map[jsonSlot]*jsonSection{}
		j.lockstep = !e.OwnPace
		j.plays = append(j.plays, value.NewMap("play", j.play.heading, "tasks", j.tasks))
	case *event.TaskStart:
		if j.lockstep {
			j.begin(e.Task, "")
		}
	case *event.HostStart:
		if j.play != nil && !j.lockstep {
			j.begin(e.Task, e.Host)
		}
	case *event.Result:
		if r, ok := finalResult(e); ok && j.play != nil {
			j.record(r)
		}
	case *event.Stats:
		j.finish(e)
	}
}

func jsonTime() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

func (j *jsonFormat) section(name string, kind, number int, pos diag.Pos) *jsonSection {
	id := fmt.Sprintf("%x-%x-4000-8%03x-%012x", j.idPrefix[:4], j.idPrefix[4:], kind, number)
	duration := value.NewMap("start", jsonTime())
	return &jsonSection{value.NewMap("name", name, "id", id, "path", taskPath(pos), "duration", duration), duration, value.NewMap()}
}

func (j *jsonFormat) begin(t *event.Task, host string) *jsonSection {
	task := j.section(t.Title(), 1, t.ID, t.Pos)
	j.open[jsonSlot{t.ID, host}] = task
	j.tasks.Items = append(j.tasks.Items, value.NewMap("task", task.heading, "hosts", task.hosts))
	return task
}

func (j *jsonFormat) record(r *event.Result) {
	slot := jsonSlot{r.Task.ID, choose(j.lockstep, "", r.Host)}
	task := j.open[slot]
	if task == nil {
		task = j.begin(r.Task, slot.host)
	}
	if !j.lockstep {
		delete(j.open, slot)
	}
	data := without(r.Data, "failed", "skipped")
	data.Set("action", r.Task.Action)
	data.Set("_ansible_no_log", r.NoLog)
	if r.Status == event.Failed || r.Status == event.Skipped {
		data.Set(choose(r.Status == event.Failed, "failed", "skipped"), true)
	}
	task.hosts.Set(r.Host, data)
	now := jsonTime()
	task.duration.Set("end", now)
	j.play.duration.Set("end", now)
}

func (j *jsonFormat) finish(stats *event.Stats) {
	totals := value.NewMap()
	for _, h := range stats.Hosts {
		totals.Set(h.Host, value.NewMap("ok", h.OK, "changed", h.Changed, "unreachable", h.Unreachable,
			"failures", h.Failed, "skipped", h.Skipped, "rescued", h.Rescued, "ignored", h.Ignored))
	}
	custom, global := value.NewMap(), any(value.NewMap())
	if j.cfg.ShowCustomStats {
		custom = stats.Custom.Clone()
		if run, ok := custom.Delete(runStats); ok {
			global = run
		}
	}
	document := value.NewMap("plays", value.NewList(j.plays...), "stats", totals, "custom_stats", custom, "global_custom_stats", global)
	options := value.JSONOptions{SortKeys: true, ASCII: true, Pretty: j.indent > 0, Indent: strings.Repeat(" ", j.indent)}
	j.Write(screen.Text(screen.Plain, value.JSON(document, options)))
}
