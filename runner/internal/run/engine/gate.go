package engine

import (
	"slices"

	"hoist/runner/internal/project/playbook"
)

// gate is a place that no host passes until all have come to it, although they go at their own pace.
type gate struct {
	place   []frame
	waiting []*cursor
	// behind is the first host that may still be on its way.
	behind int
}

// noteFatal marks the blocks around a host's task as having a gate, if the task's failure may be fatal.
func (f *freeRun) noteFatal(c *cursor) {
	if !c.rescuable() || !f.keywordsOf(c, c.task).Flag(playbook.AnyErrorsFatal, f.Vars.Config.AnyErrorsFatal) {
		return
	}
	for i := range c.frames {
		c.frames[i].gated = c.frames[i].rescues()
	}
}

// waitsToLeave holds a host at the end of a block that has a rescue and any_errors_fatal.
// One failure in the block sends all hosts to the rescue, which must come before whatever follows the block.
func (f *freeRun) waitsToLeave(c *cursor) bool {
	for depth, left := range c.behind {
		if left.gated && left.rescues() && !within(c.frames, c.behind, depth) {
			end := slices.Clone(c.behind[:depth+1])
			end[depth].index = len(left.block.Tasks)
			return f.waitsAt(c, left.block, end)
		}
	}
	return false
}

// waitsAt holds a host at the gate of a task or a block, unless it is clear.
func (f *freeRun) waitsAt(c *cursor, node playbook.Node, place []frame) bool {
	key := visitKey{node, flushTask(place)}
	if f.gates[key] == nil {
		f.gates[key] = &gate{place: slices.Clone(place)}
	}
	g := f.gates[key]
	if f.isClear(g) {
		return false
	}
	if len(g.waiting) == 0 {
		f.shut = append(f.shut, g)
	}
	g.waiting = append(g.waiting, c)
	return true
}

// isClear reports whether every host has come to a gate. Under host_pinned, nobody waits for a host that has not begun.
func (f *freeRun) isClear(g *gate) bool {
	begun := len(f.cursors)
	if len(f.outside) > 0 && f.setup.strategy == hostPinned {
		begun = f.outside[0].order
	}
	for ; g.behind < begun; g.behind++ {
		if c := f.cursors[g.behind]; c.task != nil && comparePlaces(c.frames, g.place) < 0 {
			return false
		}
	}
	return true
}

// openGate lets the hosts through a gate that is clear, if there is one.
func (f *freeRun) openGate() bool {
	i := slices.IndexFunc(f.shut, f.isClear)
	if i < 0 {
		return false
	}
	g := f.shut[i]
	f.shut = slices.Delete(f.shut, i, i+1)
	f.ready = append(f.ready, g.waiting...)
	g.waiting = nil
	return true
}
