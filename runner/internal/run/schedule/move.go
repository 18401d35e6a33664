package schedule

import "slices"

// move takes a host on from a job's result: its Own, or one that it shares.
type move struct {
	Host HostID
	Job  *job
	Own  bool
	// Notified is set once the job's handlers have been looked up.
	Notified bool
}

func (s *State) moveNext() {
	next := &s.Moves[0]
	c, outcome := s.Cursors[next.Host], next.Job.Outcome
	changed := next.Own && outcome.Status == OK && outcome.Changed
	if outcome.Notifies && !outcome.stops() && (changed || c.HasDebts) && !next.Notified {
		next.Notified = true
		s.emit(Notify{Host: c.ID, Job: next.Job.ID, Changed: changed})
		return
	}
	m := *next
	s.Moves = s.Moves[1:]
	s.proceed(c, m.Job, m.Own)
	// Other hosts may yet come for a result that is shared, or be stopped by a failure.
	if !m.Job.Once && !outcome.stops() {
		s.emit(Forget{m.Job.ID})
	}
}

func (s *State) proceed(c *cursor, j *job, own bool) {
	outcome := j.Outcome
	enters := own && len(j.Inclusions) > 0 && c.Task != none
	ran := outcome.Status == OK || outcome.Status == Failed
	if enters || ran && (own || s.Pace != Together) {
		c.ranIn(s.node(j.Task).Role)
	}
	switch {
	case enters:
		s.passHandler(c)
		c.push(frame{Include: j.Task, Inclusions: j.Inclusions})
		s.seek(c)
	case !outcome.stops():
		s.advance(c)
	case !own && c.Task == none:
	case !own:
		if !c.Place.rescuable() {
			c.Stopped = Stop{FailedElsewhere, j.ID}
		}
		s.fail(c, j.ID)
	case s.Interrupted: // the host stays where it is, unfinished
	case outcome.Status == Unreachable:
		c.Lost = true
		s.drop(c)
	case outcome.Terminal || c.Task == none: // the latter when another host has ended the play meanwhile
		c.Failed = true
		s.drop(c)
	default:
		if c.atHandler() {
			delete(c.Pending, c.Task)
		}
		s.fail(c, j.ID)
	}
}

// seek settles a host on its next task. Every change of a host's place ends here.
func (s *State) seek(c *cursor) {
	c.seek(&s.Program)
	if c.Failed || c.Place.doomed() {
		s.Limits.Casualties[c.ID] = true
	}
	if c.Task == none {
		s.emit(ReportDone{Host: c.ID, Failed: c.Failed || c.Lost})
	}
	if !s.lockStep() {
		s.Queue.Ready = append(s.Queue.Ready, c.ID)
	}
}

// advance moves a host past its task, if it has one.
func (s *State) advance(c *cursor) {
	if c.Task != none {
		s.passHandler(c)
		c.top().Index++
		s.seek(c)
	}
}

// fail takes a host to its nearest rescue or always, or out of the play.
func (s *State) fail(c *cursor, cause JobID) {
	if c.Place.rescuable() {
		s.emit(Rescue{Host: c.ID, Job: cause})
	} else {
		s.emit(Remove{c.ID})
	}
	c.unwind()
	s.seek(c)
}

// drop takes a host out of the play where it stands.
func (s *State) drop(c *cursor) {
	// A host that is tidying up after a failure has failed, however the tidying ends.
	c.Failed = c.Failed || c.Place.doomed()
	c.Place = nil
	s.emit(Remove{c.ID})
	s.seek(c)
}

// live lists the hosts that have tasks left.
func (s *State) live() []*cursor {
	return slices.DeleteFunc(slices.Clone(s.Cursors), func(c *cursor) bool { return c.Task == none })
}
