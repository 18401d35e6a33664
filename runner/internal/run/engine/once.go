package engine

import (
	"slices"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// runsOnce reports whether a host's task runs for one host on behalf of all.
func (b *batch) runsOnce(c *cursor) bool {
	task := c.task
	return task.Module.OncePerBatch() || b.keywordsOf(c, task).Flag(playbook.RunOnce, false) ||
		b.plan.SharedInstall(task, c.host)
}

// runFirst runs a task for the first host, and waits for it. Under free and host_pinned, and for a module that serves the whole play, that is
// the first whose condition holds, and the hosts before it are reported as skipping. It returns nil if the run was given up.
func (b *batch) runFirst(candidates []*cursor, task *playbook.Task) *job {
	announced := b.announce(candidates[0], task, false)
	firstDecides := b.setup.strategy == linear && !task.Module.Spec.Has(modspec.ServesPlay)
	for i, c := range candidates {
		j := &job{cursor: c, task: task, announced: announced, once: true}
		b.start(j)
		if b.await() == nil {
			return nil
		}
		if !j.result.PassedOver() || firstDecides || i == len(candidates)-1 {
			return j
		}
		b.report(j)
	}
	return nil
}

// runOnceStep is a step in lock step whose task runs once.
func (b *batch) runOnceStep(group []*cursor) []*job {
	j := b.runFirst(group, group[0].task)
	if j == nil {
		return nil
	}
	b.settleAny(j)
	// add_host and pause run once without the keyword, and then only the first host has their result.
	shares := !j.task.Module.OncePerBatch() || b.keywordsOf(j.cursor, j.task).Flag(playbook.RunOnce, false) ||
		b.setup.strategy != linear
	for _, c := range b.cursors {
		if c != j.cursor && !c.lost && shares {
			b.keep(c, j, false)
		}
	}
	if !b.spreads(j) {
		for _, c := range slices.DeleteFunc(slices.Clone(group), func(c *cursor) bool { return c == j.cursor }) {
			b.proceed(c, j, false)
		}
	}
	return []*job{j}
}
