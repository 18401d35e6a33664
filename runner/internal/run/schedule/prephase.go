package schedule

import "slices"

// PrePhase is the planner's decision for a batch.
type PrePhase struct {
	// Wanted says that some task is hoisted.
	Wanted bool
	// Moved lists, in order, those that run ahead of tasks that are written before them.
	Moved []Moved
}

// Moved is a task that runs ahead of its place.
type Moved struct {
	Task NodeID
	// Awaited says that hosts wait for each other at its place all the same.
	Awaited bool
}

// earlyTasks is the progress of the pre-phase.
type earlyTasks struct {
	Begun bool
	// Tried counts the moved tasks that were considered.
	Tried int
	// Results are those of the moved tasks that ran, by Node.Key.
	Results map[string]*movedResult
}

type movedResult struct {
	Job     *job
	Awaited bool
	// Taken is set once a host has made the effects that are made only once, and Notified once one has got the handlers.
	Taken, Notified bool
}

func newEarlyTasks() earlyTasks { return earlyTasks{Results: map[string]*movedResult{}} }

// openNext gives a turn to the earliest hosts, if their task is one that opens the play.
func (s *State) openNext() {
	hosts := linear{}.Pick(s)
	if len(hosts) == 0 || s.halted() {
		s.Phase = runningMoved
		return
	}
	task := s.node(s.Cursors[hosts[0]].Task)
	if !task.Opens {
		s.Phase = runningMoved
		return
	}
	if task.Hoisted {
		s.beginPrePhase()
	}
	s.beginTurn(hosts)
}

func (s *State) beginPrePhase() {
	if !s.Early.Begun {
		s.Early.Begun = true
		s.emit(BeginPrePhase{})
		s.holdLock(true)
	}
}

// admitNextMoved asks which of the hosts that are well would come to the next moved task.
func (s *State) admitNextMoved() {
	if s.Early.Tried == len(s.PrePhase.Moved) || s.halted() || s.Limits.passed() {
		s.endPrePhase()
		return
	}
	var well []HostID
	for _, c := range s.live() {
		if !c.Place.doomed() {
			well = append(well, c.ID)
		}
	}
	s.emit(Admit{Index: s.Early.Tried, Hosts: well})
	s.Early.Tried++
}

func (a Admitted) applyTo(s *State) {
	switch {
	case a.Stays:
		s.Early.Tried = len(s.PrePhase.Moved)
	case len(a.Hosts) > 0:
		s.beginPrePhase()
		s.Turn = &turn{Task: s.PrePhase.Moved[s.Early.Tried-1].Task, Waiting: a.Hosts}
	}
}

// settleMoved keeps a moved task's result for its own place. A failure ends the play for all hosts.
func (s *State) settleMoved(j *job, others []HostID) {
	if j.Outcome.stops() {
		for _, c := range s.live() {
			c.Failed = true
			if c.ID != j.Host {
				c.Stopped = Stop{SetupFailed, j.ID}
			}
			s.drop(c)
		}
		return
	}
	s.Early.Results[s.node(j.Task).Key] = &movedResult{Job: j, Awaited: s.PrePhase.Moved[s.Early.Tried-1].Awaited}
	hosts := append(others, j.Host)
	slices.Sort(hosts)
	s.emit(Lend{Hosts: hosts, Job: j.ID})
}

func (s *State) endPrePhase() {
	if !s.LocksThroughout {
		s.holdLock(false)
	}
	anyLeft := slices.ContainsFunc(s.Cursors, func(c *cursor) bool { return !c.Failed })
	s.emit(EndPrePhase{Begun: s.Early.Begun, Failed: s.halted() || !anyLeft})
	s.fanOut()
}

// takeMoved gives a host, at a moved task's own place, what the task set. The host that ran it is notified; if that one
// has passed the place by or left the play, the next to come is.
func (s *State) takeMoved(host HostID, moved *movedResult) {
	c, runner := s.Cursors[host], s.Cursors[moved.Job.Host]
	if moved.Awaited && !s.lockStep() && s.waitsAt(c, c.Task, c.Place) {
		return
	}
	s.emit(Keep{Host: host, Job: moved.Job.ID, First: !moved.Taken})
	moved.Taken = true
	notifies := !moved.Notified && (c == runner || runner.compare(c) > 0)
	moved.Notified = moved.Notified || notifies
	s.Moves = append(s.Moves, move{Host: host, Job: moved.Job, Own: notifies})
}
