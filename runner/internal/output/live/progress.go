package live

import (
	"container/list"
	"time"

	"hoist/runner/internal/base/event"
)

// progress is where a run stands. Each event costs the same however many hosts there are.
type progress struct {
	started time.Time
	// active is set from a playbook's start to its recap.
	active     bool
	play       *event.PlayStart
	plays      int
	inPrePhase bool

	// task is the one that all hosts are at, in lock step. Of the expected hosts, answered have its result.
	task               *event.Task
	expected, answered int
	// entered hosts began the batch, and through ones have left it.
	entered, through int
	// failed hosts take no part in later plays.
	failed map[string]bool

	// busy holds a *work for each host that runs a task, oldest first.
	busy   list.List
	byHost map[string]*list.Element

	awaited   *event.LockWait
	held      string
	lockSince time.Time
}

// work is a host at a task. note is the last that was heard of it.
type work struct {
	host, note string
	task       *event.Task
	since      time.Time
}

func newProgress(now time.Time) *progress {
	return &progress{started: now, failed: map[string]bool{}, byHost: map[string]*list.Element{}}
}

func (p *progress) update(e event.Event, now time.Time) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		p.active, p.plays, p.play = true, e.Plays, nil
	case *event.PlayStart:
		p.startBatch(e)
	case *event.PrePhaseStart:
		p.inPrePhase = true
	case *event.PrePhaseEnd:
		p.inPrePhase, p.task = false, nil
	case *event.TaskStart:
		p.task = nil
		if !e.Interleaved {
			p.task, p.expected, p.answered = e.Task, p.entered-p.through, 0
		}
	case *event.HostStart:
		p.rest(e.Host)
		p.byHost[e.Host] = p.busy.PushBack(&work{host: e.Host, task: e.Task, since: now})
	case *event.Result:
		if !e.IsItem {
			p.answered++
			p.rest(e.Host)
		}
	case *event.Retry:
		p.hear(e.Host, "retrying")
	case *event.Progress:
		p.hear(e.Host, e.Note)
	case *event.HostDone:
		p.through++
		if e.Failed {
			p.failed[e.Host] = true
		}
	case *event.LockWait:
		if p.awaited == nil {
			p.lockSince = now
		}
		p.awaited = e
	case *event.LockHeld:
		p.awaited = nil
		p.held = ""
		p.lockSince = now
		if e.Held {
			p.held = e.Path
		}
	case *event.Stats, *event.Interrupted:
		p.active = false
	}
}

func (p *progress) startBatch(e *event.PlayStart) {
	p.play, p.task, p.entered, p.through = e, nil, 0, 0
	for _, host := range e.Hosts {
		if !p.failed[host] {
			p.entered++
		}
	}
}

func (p *progress) rest(host string) {
	if element := p.byHost[host]; element != nil {
		p.busy.Remove(element)
		delete(p.byHost, host)
	}
}

func (p *progress) hear(host, note string) {
	if element := p.byHost[host]; element != nil {
		element.Value.(*work).note = note
	}
}

// slowest returns at most n of the hosts that have been at their task the longest.
func (p *progress) slowest(n int) []*work {
	var found []*work
	for element := p.busy.Front(); element != nil && len(found) < n; element = element.Next() {
		found = append(found, element.Value.(*work))
	}
	return found
}
