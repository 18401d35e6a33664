package schedule

import "slices"

// gate is a place that no host passes until all have come to it, although they go at their own pace.
type gate struct {
	Place   place
	Waiting []HostID
	// Behind is the first host that may still be on its way.
	Behind HostID
}

type gates struct {
	At map[visit]*gate
	// Shut lists those at which hosts are waiting.
	Shut []visit
}

func newGates() gates { return gates{At: map[visit]*gate{}} }

// dismiss empties every gate, and returns the hosts that waited.
func (gs *gates) dismiss() []HostID {
	var waiting []HostID
	for _, key := range gs.Shut {
		waiting = append(waiting, gs.At[key].Waiting...)
		gs.At[key].Waiting = nil
	}
	gs.Shut = nil
	return waiting
}

// markGated notes, in the blocks whose rescue it would lead to, that the host runs a task whose failure is fatal.
func (p place) markGated() {
	if !p.rescuable() {
		return
	}
	for depth := range p {
		p[depth].Gated = p[depth].rescues()
	}
}

// waitsToLeaveBlock holds a host at the end of a block that has a rescue and any_errors_fatal, and reports whether it did.
// One failure in the block sends all hosts to the rescue, which must come before whatever follows the block.
func (s *State) waitsToLeaveBlock(c *cursor) bool {
	for depth := range c.Behind {
		left := &c.Behind[depth]
		if left.Gated && left.rescues() && !c.Place.shares(c.Behind, depth) {
			end := c.Behind[:depth+1].clone()
			end[depth].Index = len(s.node(left.Block).Sections[mainSection])
			return s.waitsAt(c, left.Block, end)
		}
	}
	return false
}

// waitsAt holds a host at the gate of a task or a block, unless it is clear, and reports whether it did.
func (s *State) waitsAt(c *cursor, node NodeID, at place) bool {
	key := at.visitOf(node)
	if s.Gates.At[key] == nil {
		s.Gates.At[key] = &gate{Place: at.clone()}
	}
	if s.isClear(key) {
		return false
	}
	g := s.Gates.At[key]
	if len(g.Waiting) == 0 {
		s.Gates.Shut = append(s.Gates.Shut, key)
	}
	g.Waiting = append(g.Waiting, c.ID)
	return true
}

// isClear reports whether every host that is waited for has come to a gate.
func (s *State) isClear(key visit) bool {
	g, awaited := s.Gates.At[key], HostID(len(s.Cursors))
	if s.Pace == Pinned && len(s.Queue.Outside) > 0 {
		awaited = s.Queue.Outside[0]
	}
	for ; g.Behind < awaited; g.Behind++ {
		if c := s.Cursors[g.Behind]; c.Task != none && c.Place.compare(g.Place) < 0 {
			return false
		}
	}
	return true
}

// openGate lets the hosts through a gate that is clear, and reports whether there was one.
func (s *State) openGate() bool {
	i := slices.IndexFunc(s.Gates.Shut, s.isClear)
	if i < 0 {
		return false
	}
	g := s.Gates.At[s.Gates.Shut[i]]
	s.Gates.Shut = slices.Delete(s.Gates.Shut, i, i+1)
	s.Queue.Ready = append(s.Queue.Ready, g.Waiting...)
	g.Waiting = nil
	return true
}
