package schedule

import "cmp"

// cursor is one host's way through a batch.
type cursor struct {
	Host
	ID    HostID
	Place place
	// Behind is where the host stood before it sought its task. Another host's failure strikes it there.
	Behind place
	// Task is the one that the host is at, or none when it is through.
	Task NodeID

	// Failed and Lost are how the host ended. Stopped is why, if another host's failure was the cause.
	Failed, Lost bool
	Stopped      Stop
	// Halts are those that the host has yet to obey. Rescued holds the blocks whose rescue it has entered.
	Halts   []halt
	Rescued map[NodeID]bool

	// Notified holds the names that tasks have notified since the last flush, and Pending the handlers that are to run in this one.
	Notified []string
	Pending  map[NodeID]bool
	// Roles holds, for each role that has run a task, whether it is complete.
	Roles map[string]bool
}

// A play's own tasks are this many frames deep.
const usualDepth = 3

func newCursor(id HostID, host Host, root frame) *cursor {
	c := &cursor{Host: host, ID: id, Rescued: map[NodeID]bool{}, Pending: map[NodeID]bool{}, Roles: map[string]bool{}}
	c.Place, c.Behind = make(place, 0, usualDepth), make(place, 0, usualDepth)
	c.push(root)
	return c
}

// compare orders two hosts by how far they have come. One that is through is furthest.
func (c *cursor) compare(other *cursor) int {
	if c.Task == none || other.Task == none {
		return cmp.Compare(len(other.Place), len(c.Place))
	}
	return c.Place.compare(other.Place)
}

func (c *cursor) top() *frame { return &c.Place[len(c.Place)-1] }

func (c *cursor) push(f frame) { c.Place = append(c.Place, f) }

func (c *cursor) pop() frame {
	last := *c.top()
	c.Place = c.Place[:len(c.Place)-1]
	return last
}

// seek finds the task at or after the cursor's place.
func (c *cursor) seek(program *Program) {
	c.Behind = append(c.Behind[:0], c.Place...)
	c.Task = none
	for len(c.Place) > 0 && c.Task == none {
		f := c.top()
		id := program.nodeAt(f)
		switch {
		case id == none && f.Block != none && f.Section != alwaysSection:
			f.Section, f.Index = alwaysSection, 0
		case id == none:
			c.leave(program)
		case f.Flush != none && !c.Pending[id], !c.needs(program.node(id)):
			f.Index++
		case program.node(id).Kind == Block:
			delete(c.Rescued, id) // a handler's block comes round again
			c.push(program.frameOf(id))
		default:
			c.Task = id
		}
	}
}

// needs reports whether the host has anything to do at a node.
func (c *cursor) needs(node *Node) bool {
	switch {
	case node.Kind == Block:
		return node.RoleRepeats || !c.Roles[node.Role]
	case node.Kind == Deferred:
		return c.lacksAny(node.Roles)
	case node.Kind == Flush:
		return len(c.Notified)+len(c.Pending) > 0 || node.LastFlush && c.HasDebts
	case node.Gathers:
		return !c.SkipsGathering
	}
	return true
}

// unwind goes from a failure to the nearest rescue or always, or to the end.
func (c *cursor) unwind() {
	for len(c.Place) > 0 {
		f := c.top()
		if f.rescues() {
			f.Section, f.Index = rescueSection, 0
			c.Rescued[f.Block] = true
			return
		}
		if f.HasAlways && f.Section != alwaysSection {
			f.Section, f.Index, f.Failing = alwaysSection, 0, true
			return
		}
		c.pop()
	}
	c.Failed = true
}

// leave ends the top frame, and moves past what it stood for.
func (c *cursor) leave(program *Program) {
	left := c.pop()
	if left.Failing {
		c.unwind()
		return
	}
	role := program.roleOf(&left)
	if _, ran := c.Roles[role]; ran {
		c.Roles[role] = true
	}
	if len(c.Place) > 0 {
		c.top().Index++
	}
}

// leaveRole leaves the frames up to and including that of the task's role. That does not undo a failure.
func (c *cursor) leaveRole(program *Program) {
	role := program.node(c.Task).Role
	for len(c.Place) > 1 && program.roleOf(c.top()) != role && !c.top().Failing {
		c.pop()
	}
	c.leave(program)
}

// ranIn notes that a task of a role was not skipped.
func (c *cursor) ranIn(role string) {
	if role != "" && !c.Roles[role] {
		c.Roles[role] = false
	}
}

func (c *cursor) owe(handlers []NodeID) {
	for _, handler := range handlers {
		c.Pending[handler] = true
	}
}

// atHandler reports whether the host's task is a handler itself, and not a task that one includes.
func (c *cursor) atHandler() bool { return len(c.Place) > 0 && c.top().Flush != none }
