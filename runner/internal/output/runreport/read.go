package runreport

import (
	"cmp"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/record"
)

type taskKey struct {
	play       *Play
	name, path string
	line       int
}

type reader struct {
	Report
	play     *Play
	prePhase bool
	tasks    map[taskKey]*Task
	byID     map[int]*Task
	hosts    map[string]*progress
	// batch is the last one that began, and announced has its tasks.
	batch     *record.Line
	announced []int
	// banners has the lines that announced the tasks, by their numbers.
	banners map[int]*record.Line

	resourcesByNumber           map[int]*record.Resource
	resources                   grouping.Resources
	failures                    grouping.Index[failureKey, taskFailures]
	hostWarnings                []grouping.Statement
	unended, stops, diffs, lost groups
}

// progress is where a host stands.
type progress struct {
	*Host
	// begun is the line of the task that it has begun and not ended.
	begun *record.Line
	// items are its failed items, until their task's result says whether that stopped the host.
	items []*record.Line
	// lastTask is the number of the last task with a result.
	lastTask int
	// through is the batch that it last came through. stops has the reasons why it was stopped.
	through *record.Line
	stops   []string
}

// Read returns the report of the run whose record is at path.
func Read(path string) (*Report, error) {
	r := &reader{
		tasks: map[taskKey]*Task{}, byID: map[int]*Task{}, banners: map[int]*record.Line{},
		hosts: map[string]*progress{}, resourcesByNumber: map[int]*record.Resource{},
	}
	var err error
	r.Summary, err = record.Read(path, r.add)
	if err != nil {
		return nil, err
	}
	r.enter("", r.Took)
	r.conclude()
	r.Failures = r.failuresWith(FateFailed, FateUnreachable)
	r.Tolerated = r.failuresWith(FateIgnored, FateRescued)
	r.Unended = r.unended.largestFirst()
	r.Stops = r.stops.largestFirst()
	r.Diffs = r.diffs.largestFirst()
	r.Lost = r.lost.largestFirst()
	r.Resources = r.resources.Groups()
	r.Warnings = append(r.Warnings, groupWarnings(r.hostWarnings)...)
	return &r.Report, nil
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
	case record.TypePrePhaseStart:
		r.prePhase = true
		r.enter(PrePhase, line.At)
	case record.TypePrePhaseEnd:
		r.prePhase = false
		r.enter(FanOut, line.At)
	case record.TypeLockTaken:
		if r.prePhase {
			r.enter(PrePhase, line.At)
		} else {
			r.enter(FanOut, line.At)
		}
	case record.TypeTask:
		r.announce(line)
	case record.TypeBegin:
		if r.byID[line.Task] != nil {
			r.host(line.Host).begun = line
		}
	case record.TypeResource:
		r.resourcesByNumber[line.Number] = line.Resource
	case record.TypeItem, record.TypeResult:
		if task := r.byID[line.Task]; task != nil {
			r.result(task, line)
		}
	case record.TypeDone:
		r.host(line.Host).through = r.batch
	case record.TypeStopped:
		host := r.host(line.Host)
		host.stops = append(host.stops, line.Text)
	case record.TypeError:
		r.Errors = append(r.Errors, line.Text)
	case record.TypeWarning:
		text := line.Text
		if line.Path != "" {
			text += " (" + grouping.Place(line.Path, line.Line) + ")"
		}
		r.Warnings = append(r.Warnings, &Group{Text: text})
	}
}

func (r *reader) startBatch(line *record.Line) {
	if r.play == nil || r.play.number != line.Number {
		r.enter("", line.At)
		r.play = &Play{Name: line.Name, Strategy: line.Strategy, number: line.Number}
		r.Plays = append(r.Plays, r.play)
	}
	r.enter(FanOut, line.At)
	r.batch, r.announced = line, nil
	for _, name := range append(line.AllHosts, line.Hosts...) {
		r.host(name)
	}
}

// enter ends the play's current phase, and begins another unless kind is "".
func (r *reader) enter(kind string, at float64) {
	if r.play == nil {
		return
	}
	if last := len(r.play.Phases) - 1; last >= 0 {
		r.play.Phases[last].End = at
		if r.play.Phases[last].Kind == kind {
			return
		}
	}
	if kind != "" {
		r.play.Phases = append(r.play.Phases, Phase{Span{at, at}, kind})
	}
}

func (r *reader) host(name string) *progress {
	if r.hosts[name] == nil {
		r.hosts[name] = &progress{Host: &Host{Name: name}}
		r.Machines = append(r.Machines, r.hosts[name].Host)
	}
	return r.hosts[name]
}

func (r *reader) announce(line *record.Line) {
	// A meta task has no result where it runs, and would pass for one that did not.
	if fqcn.Short(line.Action) == "meta" {
		return
	}
	written := cmp.Or(line.Written, line.Name)
	key := taskKey{r.play, written, line.Path, line.Line}
	if r.tasks[key] == nil {
		r.tasks[key] = &Task{
			Index: len(r.Tasks), Name: line.Name, written: written, Path: line.Path, Line: line.Line, PrePhase: r.prePhase, Span: Span{line.At, line.At},
		}
		r.Tasks = append(r.Tasks, r.tasks[key])
	}
	r.byID[line.Task], r.banners[line.Task] = r.tasks[key], line
	r.announced = append(r.announced, line.Task)
}

// nameAt is the task's name for the host of a begin line or a result. It is as written if the record has only another host's.
func (r *reader) nameAt(line *record.Line) string {
	banner := r.banners[line.Task]
	switch {
	case line.Type == record.TypeResult && line.Name != "":
		return line.Name
	case banner.Written != "" && banner.Host != line.Host:
		return banner.Written
	}
	return banner.Name
}

// commonName returns a name that holds for the hosts of both.
func (t *Task) commonName(one, other string) string {
	if one == other {
		return one
	}
	return t.written
}

// takeNotes keeps what a result or an item says beside its status.
func (r *reader) takeNotes(task *Task, line *record.Line) {
	lose := func(what string) { r.lost.add(groupKey{task: task, text: what}, line.Host) }
	if line.Diff != "" {
		r.diffs.add(groupKey{task: task, text: line.Diff}, line.Host)
	}
	for _, text := range line.Warnings {
		r.hostWarnings = append(r.hostWarnings, grouping.Statement{Host: hostOf(line), Time: line.Time, Fields: []grouping.Field{{Text: text}}})
	}
	bare := 0
	for _, number := range line.Resources {
		resource := r.resourcesByNumber[number]
		if resource == nil {
			continue
		}
		told := resource.Event()
		if resource.Cut {
			told.Changes = []event.PropertyChange{{Message: "(the record had no room for its values)"}}
			bare++
		}
		r.resources.Add(hostOf(line), line.Time, told)
	}
	if bare > 0 {
		lose("the values and diffs of " + grouping.Count(bare, "resource"))
	}
	if line.ResourcesCut > 0 {
		lose(grouping.Count(line.ResourcesCut, "more resource"))
	}
	if line.WarningsCut > 0 {
		lose(grouping.Count(line.WarningsCut, "more warning"))
	}
}
