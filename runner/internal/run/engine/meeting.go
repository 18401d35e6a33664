package engine

import (
	"slices"

	"hoist/runner/internal/project/playbook"
)

// meeting is where hosts that go at their own pace gather for a task that runs once. A waiting host holds no fork.
type meeting struct {
	// waiting hosts have yet to be tried; passed ones were, and their condition did not hold.
	waiting, passed []*cursor
	running         bool
	// behind is the first host that may still come.
	behind int
	// outcome is the job that did the work.
	outcome *job
}

// arrive brings a host to its task's meeting.
func (f *freeRun) arrive(c *cursor) {
	key := visitKey{c.task, flushTask(c.frames)}
	m := f.meetings[key]
	if m == nil {
		m = &meeting{}
		f.meetings[key] = m
	}
	if m.outcome != nil {
		f.share(c, m.outcome)
		return
	}
	at, _ := slices.BinarySearchFunc(m.waiting, c, func(a, b *cursor) int { return a.order - b.order })
	m.waiting = slices.Insert(m.waiting, at, c)
	switch {
	case m.running:
	case f.setup.strategy == hostPinned:
		f.convene(m)
	case !slices.Contains(f.open, m):
		f.open = append(f.open, m)
	}
}

// flushTask returns the flush that the handlers at a place are running for, or nil.
func flushTask(place []frame) *playbook.Task {
	for i := range place {
		if place[i].flushing {
			task, _ := place[i-1].current(nil).(*playbook.Task)
			return task
		}
	}
	return nil
}

func (f *freeRun) share(c *cursor, j *job) {
	f.keep(c, j, false)
	f.proceed(c, j, false)
}

// prune forgets the hosts that were ended while they waited, and the meetings that this leaves empty.
func (f *freeRun) prune() {
	f.open = slices.DeleteFunc(f.open, func(m *meeting) bool {
		for len(m.waiting) > 0 && m.waiting[0].task == nil {
			m.waiting = m.waiting[1:]
		}
		return len(m.waiting) == 0
	})
}

// conveneComplete starts a meeting that every live host has reached or passed, if there is one.
func (f *freeRun) conveneComplete() bool {
	f.prune()
	for _, m := range f.open {
		for m.behind < len(f.cursors) && f.cursors[m.behind].compare(m.waiting[0]) >= 0 {
			m.behind++
		}
		if m.behind == len(f.cursors) {
			f.convene(m)
			return true
		}
	}
	return false
}

// conveneEarliest starts the earliest meeting when no host can advance.
func (f *freeRun) conveneEarliest() bool {
	if f.prune(); len(f.open) == 0 {
		return false
	}
	f.convene(slices.MinFunc(f.open, func(a, b *meeting) int { return a.waiting[0].compare(b.waiting[0]) }))
	return true
}

// convene tries the task for the first waiting host.
func (f *freeRun) convene(m *meeting) {
	f.open = slices.DeleteFunc(f.open, func(other *meeting) bool { return other == m })
	c := m.waiting[0]
	m.waiting, m.running = m.waiting[1:], true
	j := &job{cursor: c, task: c.task, announced: f.announce(c, c.task, true), once: true}
	f.byJob[j] = m
	f.start(j)
}

func (f *freeRun) finishOnce(m *meeting, j *job) {
	m.running = false
	m.waiting = slices.DeleteFunc(m.waiting, func(c *cursor) bool { return c.task == nil })
	if j.result.PassedOver() {
		f.report(j)
		f.keep(j.cursor, j, true)
		m.passed = append(m.passed, j.cursor)
	} else {
		f.settleAny(j)
		m.outcome = j
	}
	if m.outcome == nil && len(m.waiting) > 0 && !f.halted() {
		f.convene(m)
		return
	}
	if m.outcome != nil {
		for _, c := range slices.Concat(m.passed, m.waiting) {
			f.share(c, m.outcome)
		}
	} else {
		for _, c := range m.passed {
			f.advance(c)
		}
	}
	m.passed, m.waiting, m.behind = nil, nil, 0
}
