// Package story arranges the lines of a run's record for a reader: what failed and why, who did what, and what took the time.
package story

import (
	"slices"

	"hoist/runner/internal/record"
)

// Mark is how a host fared at a task. A worse one is greater.
type Mark uint8

// The marks.
const (
	NotRun Mark = iota
	Skipped
	OK
	Changed
	// Tolerated is a failure that was ignored or rescued.
	Tolerated
	Failed
	Unreachable
)

func (m Mark) String() string {
	return [...]string{"not run", "skipped", "ok", "changed", "ignored or rescued", "failed", "unreachable"}[m]
}

// Span is a stretch of the run, in seconds from its start.
type Span struct{ Start, End float64 }

// Length is in seconds.
func (s Span) Length() float64 { return s.End - s.Start }

// Task is a task of one play, over all its batches and all the times that it was included.
type Task struct {
	// Index is its place in Story.Tasks, and in each host's marks.
	Index      int
	Name, Path string
	Line       int
	PrePhase   bool
	Span
	// Total is the time of all hosts together; Longest is that of the slowest one.
	Total, Longest float64
	Slowest        string
	Results        int
	Worst          Mark
}

// Host is one host's way through the run.
type Host struct {
	Name string
	// Marks has one for each task, but may end early.
	Marks []Mark
	Worst Mark
	// Busy is the time that its tasks took, and Steps those of them that took any.
	Busy  float64
	Steps []Step
}

// Step is one host at one task.
type Step struct {
	Span
	Task *Task
	Mark Mark
}

// The kinds of phase.
const (
	LockWait = "lock"
	PrePhase = "pre-phase"
	FanOut   = "fan-out"
)

// Phase is a part of a play.
type Phase struct {
	Span
	Kind string
}

// Play is a play, over all its batches.
type Play struct {
	Name, Strategy string
	Phases         []Phase
	number         int
}

// Story is a whole run.
type Story struct {
	*record.Summary
	Plays    []*Play
	Tasks    []*Task
	Machines []*Host
	// Failures stopped their hosts; Tolerated ones did not. Stops are hosts that another's failure stopped.
	Failures, Tolerated, Stops, Diffs []*Group
	Errors, Warnings                  []string
}

type taskKey struct {
	play       *Play
	name, path string
	line       int
}

type reader struct {
	Story
	play     *Play
	prePhase bool
	tasks    map[taskKey]*Task
	byID     map[int]*Task
	hosts    map[string]*Host
	// items holds each host's failed items until their task's result says whether that stopped the host.
	items                             map[string][]*record.Line
	failures, tolerated, stops, diffs grouping
}

// Read returns the story of the run whose record is at path.
func Read(path string) (*Story, error) {
	r := &reader{tasks: map[taskKey]*Task{}, byID: map[int]*Task{}, hosts: map[string]*Host{}, items: map[string][]*record.Line{}}
	var err error
	if r.Summary, err = record.Read(path, r.add); err != nil {
		return nil, err
	}
	r.enter("", r.Took)
	for _, host := range r.Machines {
		for _, item := range r.items[host.Name] { // the record ends inside their loop
			r.failures.addFailure(r.byID[item.Task], item)
		}
	}
	r.Failures, r.Tolerated, r.Stops, r.Diffs = r.failures.largestFirst(), r.tolerated.largestFirst(), r.stops.largestFirst(), r.diffs.largestFirst()
	return &r.Story, nil
}

func (r *reader) add(line *record.Line) {
	switch line.Type {
	case record.TypePlaybook, record.TypeRecap:
		r.enter("", line.At)
		r.play = nil
	case record.TypePlay:
		r.startBatch(line)
	case record.TypeLockWait:
		r.enter(LockWait, line.At)
	case record.TypePrePhaseStart, record.TypePrePhaseEnd, record.TypeLockTaken:
		if line.Type != record.TypeLockTaken {
			r.prePhase = line.Type == record.TypePrePhaseStart
		}
		r.enter(map[bool]string{true: PrePhase, false: FanOut}[r.prePhase], line.At)
	case record.TypeTask:
		r.announce(line)
	case record.TypeItem, record.TypeResult:
		if task := r.byID[line.Task]; task != nil {
			r.result(task, line)
		}
	case record.TypeStopped:
		r.stops.add(groupKey{text: line.Text}, Group{Cause: line.Text}, line.Host)
	case record.TypeError:
		r.Errors = append(r.Errors, line.Text)
	case record.TypeWarning:
		r.Warnings = append(r.Warnings, line.Text)
	}
}

func (r *reader) startBatch(line *record.Line) {
	if r.play == nil || r.play.number != line.Number {
		r.enter("", line.At)
		r.play = &Play{Name: line.Name, Strategy: line.Strategy, number: line.Number}
		r.Plays = append(r.Plays, r.play)
	}
	r.enter(FanOut, line.At)
	for _, name := range line.Hosts {
		r.host(name)
	}
}

// enter ends the play's current phase, and begins another unless kind is "".
func (r *reader) enter(kind string, at float64) {
	if r.play == nil {
		return
	}
	if last := len(r.play.Phases) - 1; last >= 0 {
		if r.play.Phases[last].End = at; r.play.Phases[last].Kind == kind {
			return
		}
	}
	if kind != "" {
		r.play.Phases = append(r.play.Phases, Phase{Span{at, at}, kind})
	}
}

func (r *reader) host(name string) *Host {
	if r.hosts[name] == nil {
		r.hosts[name] = &Host{Name: name}
		r.Machines = append(r.Machines, r.hosts[name])
	}
	return r.hosts[name]
}

func (r *reader) announce(line *record.Line) {
	key := taskKey{r.play, line.Name, line.Path, line.Line}
	if r.tasks[key] == nil {
		r.tasks[key] = &Task{Index: len(r.Tasks), Name: line.Name, Path: line.Path, Line: line.Line, PrePhase: r.prePhase, Span: Span{line.At, line.At}}
		r.Tasks = append(r.Tasks, r.tasks[key])
	}
	r.byID[line.Task] = r.tasks[key]
}

func markOf(line *record.Line) Mark {
	switch {
	case line.Status == record.StatusSkipped:
		return Skipped
	case line.Status == record.StatusOK && line.Changed:
		return Changed
	case line.Status == record.StatusOK:
		return OK
	case line.Ignored || line.Rescued:
		return Tolerated
	case line.Status == record.StatusUnreachable:
		return Unreachable
	}
	return Failed
}

func (r *reader) result(task *Task, line *record.Line) {
	host, mark := r.host(line.Host), markOf(line)
	if line.Diff != "" {
		r.diffs.add(groupKey{task, line.Diff}, Group{Task: task, Cause: line.Diff}, line.Host)
	}
	if line.Type == record.TypeItem {
		if mark >= Tolerated {
			r.items[line.Host] = append(r.items[line.Host], line)
		}
		return
	}
	causes := r.items[line.Host]
	if delete(r.items, line.Host); len(causes) == 0 {
		causes = []*record.Line{line}
	}
	for _, cause := range causes {
		if mark == Tolerated {
			r.tolerated.addFailure(task, cause)
		} else if mark > Tolerated {
			r.failures.addFailure(task, cause)
		}
	}
	host.mark(task, mark, line)
}

func (h *Host) mark(task *Task, mark Mark, line *record.Line) {
	if missing := task.Index + 1 - len(h.Marks); missing > 0 {
		h.Marks = append(slices.Grow(h.Marks, missing), make([]Mark, missing)...)
	}
	h.Marks[task.Index], h.Worst, task.Worst = max(h.Marks[task.Index], mark), max(h.Worst, mark), max(task.Worst, mark)
	if h.Busy += line.Took; line.Took > 0 {
		h.Steps = append(h.Steps, Step{Span{line.At - line.Took, line.At}, task, mark})
	}
	task.End, task.Total, task.Results = line.At, task.Total+line.Took, task.Results+1
	if line.Took > task.Longest || task.Slowest == "" {
		task.Longest, task.Slowest = line.Took, h.Name
	}
}
