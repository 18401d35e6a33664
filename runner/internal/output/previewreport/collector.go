package previewreport

import (
	"container/list"
	"crypto/sha256"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/fqcn"
)

// Collector is the sink that a report is made from. It keeps a few words for each result, and each distinct outcome once.
type Collector struct {
	diffContext int
	playbooks   []string
	entries     []*Entry
	blames      blames
	outcomes    map[[sha256.Size]byte]*Outcome
	// looping has the outcomes of the tasks whose items are coming in.
	looping map[hostAtTask]*Outcome

	play       *Play
	playNumber int
	ownPace    bool
	// order holds each *Task. places finds those of the current play.
	order  list.List
	places map[visit]*list.Element
	visits map[hostAtPlace]int
	// A new task goes after the last one of its host, or in lock step after the last of any host.
	lastOfHost map[string]*list.Element
	last       *list.Element
	beforePlay *list.Element
}

type hostAtTask struct {
	host string
	task int
}

// writtenTask is the same for all hosts and batches, which a task's ID is not.
type writtenTask struct {
	pos                diag.Pos
	role, name, action string
}

type hostAtPlace struct {
	host string
	writtenTask
}

// visit tells apart the times that a host comes to one task, as it does in a looped include.
type visit struct {
	writtenTask
	number int
}

// NewCollector takes the number of unchanged lines around a change in a diff.
func NewCollector(diffContext int) *Collector {
	c := &Collector{
		diffContext: diffContext, blames: newBlames(),
		outcomes: map[[sha256.Size]byte]*Outcome{}, looping: map[hostAtTask]*Outcome{},
	}
	c.startPlay(&event.PlayStart{})
	return c
}

// Emit implements event.Sink.
func (c *Collector) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		c.playbooks = append(c.playbooks, e.Path)
		c.playNumber = -1
	case *event.PlayStart:
		if e.Number != c.playNumber {
			c.startPlay(e)
		}
		c.last = c.beforePlay
	case *event.Revised:
		c.blames.revise(e)
	case *event.Result:
		c.add(e)
	}
}

func (c *Collector) startPlay(e *event.PlayStart) {
	c.play, c.playNumber, c.ownPace = &Play{Name: e.Name}, e.Number, e.OwnPace
	c.places, c.visits, c.lastOfHost = map[visit]*list.Element{}, map[hostAtPlace]int{}, map[string]*list.Element{}
	c.beforePlay = c.order.Back()
}

func (c *Collector) add(r *event.Result) {
	seen := r.Foresight
	if seen == nil {
		seen = &event.Foresight{}
	}
	if r.NoLog {
		c.blames.hide(seen.Step)
	}
	at := hostAtTask{r.Host, r.Task.ID}
	outcome := c.looping[at]
	if outcome == nil {
		outcome = &Outcome{}
	}
	outcome.add(r, seen, c.diffContext)
	if r.IsItem {
		c.looping[at] = outcome
		return
	}
	delete(c.looping, at)
	if r.CutOff {
		return // it failed of the interrupt, and says nothing of the real run
	}
	outcome.end(r)
	if steersPlay(r.Task) && outcome.Status != Failed && seen.Certainty != event.Unknown {
		return
	}
	c.entries = append(c.entries, &Entry{
		Host: r.Host, Title: r.Task.Title(), Task: c.taskOf(r), step: seen.Step, blame: c.blames.of(seen.Cause),
		Forecast: Forecast{Outcome: c.shared(outcome), Certainty: seen.Certainty},
	})
}

func steersPlay(t *event.Task) bool {
	switch fqcn.Short(t.Action) {
	case "include", "include_tasks", "include_role", "meta":
		return true
	}
	return false
}

func (c *Collector) shared(outcome *Outcome) *Outcome {
	digest := outcome.digest()
	if c.outcomes[digest] == nil {
		c.outcomes[digest] = outcome
	}
	return c.outcomes[digest]
}

func (c *Collector) taskOf(r *event.Result) *Task {
	t := r.Task
	written := writtenTask{t.Pos, t.Role, t.Written, t.Action}
	c.visits[hostAtPlace{r.Host, written}]++
	at := visit{written, c.visits[hostAtPlace{r.Host, written}]}
	element := c.places[at]
	if element == nil {
		element = c.insert(r.Host, &Task{
			Play: c.play, Title: t.Title(), Role: t.Role, Action: t.Action, File: t.Pos.File, Line: t.Pos.Line, Handler: t.Handler,
		})
		c.places[at] = element
	}
	c.last, c.lastOfHost[r.Host] = element, element
	task := element.Value.(*Task)
	if task.Title != t.Title() && t.Written != "" {
		task.Title = (&event.Task{Role: t.Role, Name: t.Written}).Title()
	}
	return task
}

func (c *Collector) insert(host string, task *Task) *list.Element {
	after := c.last
	if own := c.lastOfHost[host]; c.ownPace && own != nil {
		after = own
	}
	if after == nil {
		return c.order.PushFront(task)
	}
	return c.order.InsertAfter(task, after)
}

// Report ends the collecting, and is called once. fault is what ended the preview early, or "".
func (c *Collector) Report(fault string) *Report {
	r := &Report{Playbooks: c.playbooks, Fault: fault, Entries: c.entries}
	r.Causes = c.blames.settle(c.entries)
	for element := c.order.Front(); element != nil; element = element.Next() {
		r.Tasks = append(r.Tasks, element.Value.(*Task))
	}
	groupHosts(r)
	r.Summary = summarise(r)
	return r
}
