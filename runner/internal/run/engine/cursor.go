package engine

import (
	"cmp"
	"slices"
	"time"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	runtask "hoist/runner/internal/run/task"
)

// A block's sections, as Block.Sections orders them.
const (
	mainSection = iota
	rescueSection
	alwaysSection
)

// frame is one level of a host's place in the play: in a block, among the files that one include brought, or among the handlers.
type frame struct {
	block      *playbook.Block
	inclusions []*inclusion
	// items are the host's own requests for the inclusions, if the include has a loop.
	items    []runtask.Include
	flushing bool

	section, index int
	// failing says that a failure goes on outwards once `always` is done.
	failing bool
	// pastRescue says that the host was stopped by a failure which this block's rescue is not for.
	pastRescue bool
	// gated says that the host has run a task of this block whose failure would be every host's.
	gated bool
}

// rescues reports whether a failure within the frame leads to its rescue.
func (f *frame) rescues() bool {
	return f.block != nil && f.section == mainSection && len(f.block.Rescue) > 0 && !f.pastRescue
}

// rank orders hosts within a frame. Hosts' lists of inclusions differ, so those are ranked by when they were first loaded.
func (f *frame) rank() int {
	if f.inclusions != nil {
		return f.inclusions[f.index].ordinal
	}
	return f.index
}

// cursor is one host's way through a batch.
type cursor struct {
	host *vars.Host
	// order is the host's place in the batch.
	order  int
	frames []frame
	// behind is where the host stood before it sought its task. Another host's failure strikes it there.
	behind []frame
	// task is the one that the host is at, or nil when it is through.
	task *playbook.Task
	// left is the strategy's note that it has seen the host end.
	left bool
	// failed and lost are how the host ended. stopped is why, if another host's failure was the cause.
	failed, lost bool
	stopped      string
	// halts are those that the host has yet to obey. rescued holds the blocks whose rescue it has entered.
	halts   []*halt
	rescued map[*playbook.Block]bool

	// notified holds the names that tasks have notified since the last flush; owed the handlers that those mean.
	notified []string
	owed     map[*playbook.Task]bool
	// roles holds, by identity, whether a role that has run a task is complete.
	roles map[string]bool

	// spent is how long the host's own tasks have taken.
	spent time.Duration
}

// compare orders two hosts by how far they have come. One that is through is furthest.
func (c *cursor) compare(other *cursor) int {
	if c.task == nil || other.task == nil {
		return cmp.Compare(len(other.frames), len(c.frames))
	}
	return comparePlaces(c.frames, other.frames)
}

func comparePlaces(one, other []frame) int {
	for i := range min(len(one), len(other)) {
		a, b := &one[i], &other[i]
		if order := cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.rank(), b.rank())); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(one), len(other))
}

// within reports whether two places are in the same section of the same frame, at the given depth.
func within(one, other []frame, depth int) bool {
	return depth < min(len(one), len(other)) && one[depth].section == other[depth].section && comparePlaces(one[:depth], other[:depth]) == 0
}

func (c *cursor) top() *frame { return &c.frames[len(c.frames)-1] }

func (c *cursor) pop() frame {
	last := *c.top()
	c.frames = c.frames[:len(c.frames)-1]
	return last
}

// rescuable reports whether a failure here would lead to a rescue.
func (c *cursor) rescuable() bool {
	return slices.ContainsFunc(c.frames, func(f frame) bool { return f.rescues() })
}

// doomed reports whether the host is only tidying up after a failure that nothing will rescue.
func (c *cursor) doomed() bool {
	for i := range c.frames {
		if c.frames[i].failing {
			return !(&cursor{frames: c.frames[:i]}).rescuable()
		}
	}
	return false
}

func (c *cursor) flushing() bool {
	return slices.ContainsFunc(c.frames, func(f frame) bool { return f.flushing })
}

// unwind goes from a failure to the nearest rescue or always, or to the end.
func (c *cursor) unwind() {
	for ; len(c.frames) > 0; c.pop() {
		switch f := c.top(); {
		case f.block == nil:
		case f.rescues():
			f.section, f.index = rescueSection, 0
			if c.rescued == nil {
				c.rescued = map[*playbook.Block]bool{}
			}
			c.rescued[f.block] = true
			return
		case f.section != alwaysSection && len(f.block.Always) > 0:
			f.section, f.index, f.failing = alwaysSection, 0, true
			return
		}
	}
	c.failed = true
}

// leave ends the top frame, and moves past what it stood for.
func (c *cursor) leave() {
	left := c.pop()
	if left.failing {
		c.unwind()
		return
	}
	if left.block != nil && left.block.Role != nil {
		if _, ran := c.roles[left.block.Role.Identity]; ran {
			c.roles[left.block.Role.Identity] = true
		}
	}
	if len(c.frames) > 0 {
		c.top().index++
	}
}

// ranIn notes that a task of a role was not skipped.
func (c *cursor) ranIn(role *playbook.Role) {
	if role == nil || c.roles[role.Identity] {
		return
	}
	if c.roles == nil {
		c.roles = map[string]bool{}
	}
	c.roles[role.Identity] = false
}

// seek finds the task at or after the cursor's place. passes says which tasks to step over.
func (c *cursor) seek(handlers []*playbook.Task, passes func(*cursor, *playbook.Task) bool) {
	for c.task = nil; len(c.frames) > 0; {
		f := c.top()
		switch node := f.current(handlers).(type) {
		case *playbook.Task:
			if (!f.flushing || c.owed[node]) && !passes(c, node) {
				c.task = node
				return
			}
			f.index++
		case *playbook.Block:
			if role := node.Role; role != nil && !role.AllowDuplicates && c.roles[role.Identity] {
				f.index++
			} else {
				delete(c.rescued, node) // a handler's block comes round again
				c.frames = append(c.frames, frame{block: node})
			}
		default:
			if f.block != nil && f.section != alwaysSection {
				f.section, f.index = alwaysSection, 0
			} else {
				c.leave()
			}
		}
	}
}

// current returns the node at the frame's index, or nil past the end.
func (f *frame) current(handlers []*playbook.Task) playbook.Node {
	switch {
	case f.flushing && f.index < len(handlers):
		return handlers[f.index]
	case f.index < len(f.inclusions):
		return f.inclusions[f.index].Block
	case f.block != nil:
		if nodes := f.block.Sections()[f.section]; f.index < len(nodes) {
			return nodes[f.index]
		}
	}
	return nil
}
