package engine

import (
	"slices"

	"hoist/runner/internal/project/playbook"
)

// freeRun is the state of the strategies in which each host goes at its own pace.
type freeRun struct {
	*batch
	// ready hosts wait for a fork, in turn.
	ready []*cursor
	// Under host_pinned, outside lists the hosts that have yet to begin, and inside counts those that have not ended.
	outside []*cursor
	inside  int
	// active counts the hosts at work on each throttled task; parked ones wait for those.
	active map[*playbook.Task]int
	parked map[*playbook.Task][]*cursor
	// meetings are where hosts gather for a task that runs once; open lists those at which some are waiting.
	meetings map[visitKey]*meeting
	open     []*meeting
	byJob    map[*job]*meeting
	// gates are where hosts wait for the others to come as far; shut lists those at which some are waiting.
	gates map[visitKey]*gate
	shut  []*gate
}

func (b *batch) runFree() {
	f := &freeRun{
		batch: b, active: map[*playbook.Task]int{}, parked: map[*playbook.Task][]*cursor{},
		meetings: map[visitKey]*meeting{}, gates: map[visitKey]*gate{}, byJob: map[*job]*meeting{}, outside: b.live(),
	}
	for _, c := range b.cursors {
		if c.task == nil { // it came to its end in the pre-phase
			c.left = true
		}
	}
	b.recall = f.recallAll
	b.wake = func(c *cursor) { f.ready = append(f.ready, c) }
	for {
		f.dispatch()
		if b.running == 0 && (b.halted() || !f.conveneEarliest()) {
			return
		}
		if j := b.await(); j != nil {
			f.finish(j)
		}
	}
}

// recallAll has every host that is not running visited again.
func (f *freeRun) recallAll() {
	var idle []*cursor
	for _, parked := range f.parked {
		idle = append(idle, parked...)
	}
	clear(f.parked)
	for _, m := range f.meetings {
		idle = append(idle, m.waiting...)
		m.waiting, m.behind = nil, 0
	}
	for _, g := range f.shut {
		idle = append(idle, g.waiting...)
		g.waiting = nil
	}
	f.open, f.shut = nil, nil
	for _, c := range f.cursors {
		if c.left {
			c.left = false
			f.inside++
			idle = append(idle, c)
		}
	}
	slices.SortFunc(idle, func(a, b *cursor) int { return a.order - b.order })
	f.ready = append(f.ready, idle...)
}

// dispatch starts all that may go.
func (f *freeRun) dispatch() {
	for f.running < f.Forks && !f.halted() {
		f.checkCasualties()
		switch {
		case len(f.outside) > 0 && (f.setup.strategy == free || f.inside < f.Forks):
			c := f.outside[0]
			f.outside = f.outside[1:]
			f.inside++
			f.visit(c)
		case len(f.ready) > 0:
			c := f.ready[0]
			f.ready = f.ready[1:]
			f.visit(c)
		case !f.openGate() && !f.conveneComplete():
			return
		}
	}
}

// visit does what a host's next task calls for.
func (f *freeRun) visit(c *cursor) {
	if f.obey(c) {
		return
	}
	task := c.task
	if task == nil {
		if !c.left {
			c.left = true
			f.inside--
		}
		return
	}
	if f.waitsToLeave(c) {
		return
	}
	f.noteFatal(c)
	switch moved := f.movedResult(task); {
	case moved != nil && moved.awaited && f.waitsAt(c, task, c.frames):
	case moved != nil:
		f.takeMoved(c, moved)
	case task.Kind == playbook.Meta:
		f.runMeta(c, true)
	case !f.lockFor(task):
	case f.runsOnce(c):
		f.arrive(c)
	case f.active[task] >= f.limit(c):
		f.parked[task] = append(f.parked[task], c)
	case !f.confirmed(task):
		f.advance(c)
	default:
		f.active[task]++
		f.start(&job{cursor: c, task: task, announced: f.announce(c, task, true)})
	}
}

func (f *freeRun) finish(j *job) {
	// An include may yet fail, when it is loaded.
	var place []frame
	if j.result.Stops() || j.task.Includes() {
		place = slices.Clone(j.cursor.frames)
	}
	f.settleFinished(j)
	if j.result.Stops() && j.result.Fatal {
		f.imposeFatal(j, place)
	}
}

func (f *freeRun) settleFinished(j *job) {
	if m := f.byJob[j]; m != nil {
		delete(f.byJob, j)
		f.finishOnce(m, j)
		return
	}
	f.active[j.task]--
	if parked := f.parked[j.task]; len(parked) > 0 {
		f.ready, f.parked[j.task] = slices.Insert(f.ready, 0, parked[0]), parked[1:]
	}
	f.settleAny(j)
}

func (b *batch) settleAny(j *job) {
	if j.task.Includes() {
		b.include([]*job{j})
	} else {
		b.settle(j)
	}
}
