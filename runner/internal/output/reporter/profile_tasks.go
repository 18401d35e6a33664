package reporter

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

// profile is profile_tasks: the time at each task, and the slowest tasks at the end.
type profile struct {
	*Printer
	limit       int
	order       string
	summaryOnly bool

	start, lastStamp time.Time
	tasks            []*taskTime
	byID             map[int]*taskTime
}

// taskTime runs from a task's announcement to its last result, which holds where tasks overlap too.
type taskTime struct {
	task    *event.Task
	since   time.Time
	elapsed time.Duration
}

func newProfile(p *Printer) (event.Sink, error) {
	const section = "callback_profile_tasks"
	order := option{"PROFILE_TASKS_SORT_ORDER", section, "sort_order", "descending"}
	limit := option{"PROFILE_TASKS_TASK_OUTPUT_LIMIT", section, "task_output_limit", "20"}
	now := time.Now()
	sink := &profile{
		Printer: p, limit: math.MaxInt, order: p.text(order), start: now, lastStamp: now, byID: map[int]*taskTime{},
		summaryOnly: p.flag(option{"PROFILE_TASKS_SUMMARY_ONLY", section, "summary_only", "no"}),
	}
	if !slices.Contains([]string{"ascending", "descending", "none"}, sink.order) {
		return nil, p.invalid(order, "ascending, descending or none")
	}
	var err error
	if p.text(limit) != "all" {
		sink.limit, err = p.number(limit)
	}
	return sink, err
}

func (p *profile) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.TaskStart:
		if !p.summaryOnly {
			p.stamp()
		}
		if p.byID[e.Task.ID] == nil {
			p.byID[e.Task.ID] = &taskTime{task: e.Task}
			p.tasks = append(p.tasks, p.byID[e.Task.ID])
		}
		p.byID[e.Task.ID].since = time.Now()
	case *event.Result:
		if t, now := p.byID[e.Task.ID], time.Now(); t != nil {
			t.elapsed, t.since = t.elapsed+now.Sub(t.since), now
		}
	case *event.Stats:
		p.summary()
	}
}

const profileColumns = 79

func (p *profile) stamp() {
	now := time.Now()
	text := fmt.Sprintf("%s (%s)       %s ", now.Format("Monday 02 January 2006  15:04:05 -0700"), clock(now.Sub(p.lastStamp)), clock(now.Sub(p.start)))
	p.lastStamp = now
	p.print(screen.Plain, text+strings.Repeat("*", max(3, profileColumns-len(text)))+" ")
}

func clock(d time.Duration) string {
	ms := d.Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3600000, ms/60000%60, ms/1000%60, ms%1000)
}

func (p *profile) summary() {
	p.banner("TASKS RECAP")
	p.stamp()
	p.print(screen.Plain, strings.Repeat("=", profileColumns)+" ")
	tasks := slices.Clone(p.tasks)
	if p.order != "none" {
		direction := choose(p.order == "ascending", 1, -1)
		slices.SortStableFunc(tasks, func(a, b *taskTime) int { return direction * cmp.Compare(a.elapsed, b.elapsed) })
	}
	dashes := func(text string, width int) string {
		return strings.Repeat("-", max(0, width-utf8.RuneCountInString(text)))
	}
	const timeColumns = 9
	for _, t := range tasks[:max(0, min(p.limit, len(tasks)))] {
		name, took := t.task.Title()+" ", fmt.Sprintf(" %.2fs", t.elapsed.Seconds())
		p.print(screen.Plain, name+dashes(name, p.Columns()-timeColumns)+dashes(took, timeColumns)+took)
		if path := taskPath(t.task.Pos) + " "; p.Verbosity >= 2 {
			p.print(screen.Plain, path+dashes(path, p.Columns()))
		}
	}
}
