package engine

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// runLinear keeps the hosts in lock step, for as long as goes holds for the earliest task.
func (b *batch) runLinear(goes func(*playbook.Task) bool) {
	for !b.halted() {
		group := b.earliest()
		if len(group) == 0 || !goes(group[0].task) {
			return
		}
		b.runStep(group)
	}
}

// earliest lists the hosts that have come the least far. They are all at one task.
func (b *batch) earliest() []*cursor {
	var group []*cursor
	for _, c := range b.cursors {
		if c.task == nil {
			continue
		}
		order := -1
		if len(group) > 0 {
			order = c.compare(group[0])
		}
		if order < 0 {
			group = group[:0]
		}
		if order <= 0 {
			group = append(group, c)
		}
	}
	return group
}

func (b *batch) runStep(group []*cursor) {
	task := group[0].task
	var jobs []*job
	switch moved := b.movedResult(task); {
	case moved != nil:
		for _, c := range group {
			b.takeMoved(c, moved)
		}
	case task.Kind == playbook.Meta:
		b.runMetaStep(group)
	case !b.confirmed(task):
		for _, c := range group {
			b.advance(c)
		}
	case !b.lockFor(task):
	case b.runsOnce(group[0]):
		jobs = b.runOnceStep(group)
	default:
		jobs = b.runEach(group, b.announce(group[0], task, false))
	}
	b.spreadFailures(jobs)
	b.checkCasualties()
	for _, c := range b.cursors {
		b.obey(c)
	}
}

// runEach runs the hosts' task for each of them, as many at a time as forks and throttle allow.
func (b *batch) runEach(group []*cursor, announced *event.Task) []*job {
	task, limit := group[0].task, b.limit(group[0])
	// Work that takes no time is settled in the hosts' order, so that what it builds (a group, say) is the same on every run.
	spec := task.Module.Spec
	inOrder := task.Includes() || spec.Has(modspec.NoConnection) && !spec.Has(modspec.Waits) && task.Until == nil
	var jobs []*job
	for settled := 0; b.running > 0 || len(jobs) < len(group) && !b.halted(); {
		if len(jobs) < len(group) && b.running < limit && !b.halted() {
			j := &job{cursor: group[len(jobs)], task: task, announced: announced}
			jobs = append(jobs, j)
			b.start(j)
			continue
		}
		j := b.await()
		if j == nil {
			return nil
		}
		j.ended = true
		if !inOrder {
			b.settle(j)
		}
		for ; inOrder && !task.Includes() && settled < len(jobs) && jobs[settled].ended; settled++ {
			b.settle(jobs[settled])
		}
	}
	if task.Includes() {
		b.include(jobs)
	}
	return jobs
}

// limit is how many hosts may run a host's task at once.
func (b *batch) limit(c *cursor) int {
	if throttle := b.keywordsOf(c, c.task).Number(playbook.Throttle, 0); throttle > 0 {
		return min(throttle, b.Forks)
	}
	return b.Forks
}
