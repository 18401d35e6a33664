package schedule

import "slices"

// halt is why hosts may not go on as they would have: a fatal failure, too many failures, or another host's end_play.
// Each host obeys it between two tasks, once it has finished the rescue or always that it is in.
type halt struct {
	// Stop is what a host that it stops is told. It is zero for end_play and end_batch, which fail nobody.
	Stop Stop
	// Place is where the halt arose. Too many failures have none.
	Place place
	// Catcher is the depth in Place of the block whose rescue catches the failure, or noCatcher.
	Catcher int
	// InStep is the failed task, if hosts took it in lock step. Then the halt waits for nothing, and each host takes its own rescue.
	InStep NodeID
}

// impose makes every host obey a halt.
func (s *State) impose(h halt) {
	for _, c := range s.Cursors {
		c.Halts = append(c.Halts, h)
	}
	s.recall()
}

// recall has the strategy pick every host again that waits, or is through, so that it obeys its halts.
func (s *State) recall() {
	if !s.lockStep() {
		s.Queue.recall(append(s.Meetings.dismiss(), s.Gates.dismiss()...))
	}
}

// obey lets the first halt that is due take a host from its task, and reports whether one did. The host must not be running.
func (s *State) obey(c *cursor) bool {
	if len(c.Halts) == 0 {
		return false
	}
	c.Halts = slices.DeleteFunc(c.Halts, func(h halt) bool { return h.spares(c) })
	i := slices.IndexFunc(c.Halts, func(h halt) bool { return h.isDue(c) })
	if i < 0 {
		return false
	}
	h := c.Halts[i]
	c.Halts = slices.Delete(c.Halts, i, i+1)
	s.strike(c, &h)
	return true
}

func (s *State) strike(c *cursor, h *halt) {
	if h.Stop.Reason == NotStopped {
		s.drop(c)
		return
	}
	c.Place = h.strikesAt(c)
	if !c.Place.rescuable() && (h.InStep != none || !c.Place.doomed()) {
		c.Stopped = h.Stop
	}
	s.fail(c, h.Stop.Job)
}

// spares reports whether the halt has nothing more to do with a host.
func (h *halt) spares(c *cursor) bool {
	switch {
	case c.Failed || c.Lost || len(c.Behind) == 0:
		return true
	case h.InStep != none: // a host that has since come to the play's end still shares the failure
		return false
	case h.Catcher == noCatcher:
		return c.Task == none
	}
	return c.Rescued[h.Place[h.Catcher].Block]
}

func (h *halt) isDue(c *cursor) bool {
	switch {
	case h.Catcher == noCatcher:
		return !h.awaitsTidying(c, 0)
	case c.Place.shares(h.Place, h.Catcher):
		return !h.awaitsTidying(c, h.Catcher+1)
	case c.Behind.shares(h.Place, h.Catcher):
		return true
	case c.Task != none && c.Place.compare(h.Place) < 0:
		return false // it takes the rescue when it comes to the block
	}
	return !h.awaitsTidying(c, 0)
}

// awaitsTidying reports whether a host's task is one of a rescue or an always, from the given depth inwards, that linear would run too.
func (h *halt) awaitsTidying(c *cursor, from int) bool {
	for depth := from; depth < len(c.Place); depth++ {
		if c.Place[depth].Section == mainSection {
			continue
		}
		if !c.Place.shares(h.Place, depth) || c.Place.compare(h.Place) <= 0 {
			return true
		}
	}
	return false
}

// strikesAt returns the place at which a host fails: after the last task that it ran, so that it runs the always of only
// the blocks that it has begun. No rescue takes it in but the one that catches the failure itself.
func (h *halt) strikesAt(c *cursor) place {
	at, rescuing := c.Behind, 0
	switch {
	case h.InStep != none && c.Task == h.InStep:
		return c.Place
	case h.InStep != none:
		return c.Behind.clone()
	case h.Catcher == noCatcher:
	case c.Behind.shares(h.Place, h.Catcher):
		rescuing = h.Catcher + 1
	case c.Place.shares(h.Place, h.Catcher):
		at, rescuing = c.Place[:h.Catcher+1], h.Catcher+1
	}
	at = at.clone()
	for depth := rescuing; depth < len(at); depth++ {
		at[depth].PastRescue = true
	}
	return at
}
