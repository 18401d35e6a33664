package engine

import (
	"slices"

	"hoist/runner/internal/project/playbook"
)

// halt is why hosts may not go on as they would have: a fatal failure, too many failures, or another host's end_play.
// Hosts that go at their own pace each obey it between two tasks, once they have finished the rescue or always that they are in.
type halt struct {
	// reason is what a host that it stops is told. It is empty for end_play and end_batch, which fail nobody.
	reason string
	// cause is the job that failed, and place is where the halt arose. Too many failures have neither.
	cause *job
	place []frame
	// catch is the index in place of the block whose rescue catches the failure, or noCatch.
	catch int
}

const noCatch = -1

// impose makes every host obey a halt.
func (b *batch) impose(h *halt) {
	for _, c := range b.cursors {
		c.halts = append(c.halts, h)
	}
	b.recall()
}

// obey lets the first halt that is due take a host from its task, and reports whether one did. The host must not be running.
func (b *batch) obey(c *cursor) bool {
	c.halts = slices.DeleteFunc(c.halts, func(h *halt) bool { return h.spares(c) })
	for i, h := range c.halts {
		if h.isDue(c) {
			c.halts = slices.Delete(c.halts, i, i+1)
			b.strike(c, h)
			return true
		}
	}
	return false
}

// spares reports whether the halt has nothing more to do with a host.
func (h *halt) spares(c *cursor) bool {
	switch {
	case c.failed || c.lost || len(c.behind) == 0:
		return true
	case h.catch == noCatch:
		return c.task == nil
	}
	return c.rescued[h.place[h.catch].block]
}

func (h *halt) isDue(c *cursor) bool {
	switch {
	case h.catch == noCatch:
		return !h.awaitsTidying(c, 0)
	case within(c.behind, h.place, h.catch) || within(c.frames, h.place, h.catch):
		return !within(c.frames, h.place, h.catch) || !h.awaitsTidying(c, h.catch+1)
	case c.task != nil && comparePlaces(c.frames, h.place) < 0:
		return false // it takes the rescue when it comes to the block
	}
	return !h.awaitsTidying(c, 0)
}

// awaitsTidying reports whether a host's task is one of a rescue or an always, from the given depth inwards, that linear would run too.
func (h *halt) awaitsTidying(c *cursor, from int) bool {
	for depth := from; depth < len(c.frames); depth++ {
		if c.frames[depth].section == mainSection {
			continue
		}
		if !within(c.frames, h.place, depth) || comparePlaces(c.frames, h.place) <= 0 {
			return true
		}
	}
	return false
}

// strike fails a host after the last task that it ran, so that it runs the always of only the blocks that it has begun.
// No rescue takes it in but the one that catches the failure itself.
func (b *batch) strike(c *cursor, h *halt) {
	if h.reason == "" {
		b.end(c)
		return
	}
	stand, firstUnrescued := c.behind, 0
	switch {
	case h.catch == noCatch:
	case within(c.behind, h.place, h.catch):
		firstUnrescued = h.catch + 1
	case within(c.frames, h.place, h.catch):
		stand, firstUnrescued = c.frames[:h.catch+1], h.catch+1
	}
	c.frames = slices.Clone(stand)
	for i := firstUnrescued; i < len(c.frames); i++ {
		c.frames[i].pastRescue = true
	}
	if c.rescuable() {
		tellRescue(c, h.cause)
	} else if !c.doomed() {
		c.stopped = h.reason
	}
	b.fail(c)
}

// endAll is end_play and end_batch.
func (b *batch) endAll(by *cursor) {
	h := &halt{place: slices.Clone(by.frames), catch: noCatch}
	for _, c := range b.live() {
		if c != by && b.setup.strategy != linear && h.awaitsTidying(c, 0) {
			c.halts = append(c.halts, h)
		} else {
			b.end(c)
		}
	}
	b.recall()
}

// visitKey tells one pass through a task or a block from another. A handler may run at each flush.
type visitKey struct {
	node  playbook.Node
	flush *playbook.Task
}
