package schedule

// turn is the hosts that a strategy has picked, which are all at one task. In lock step it lasts until their jobs are settled.
// Otherwise it has one host, and ends as soon as that is running or waiting.
type turn struct {
	Task NodeID
	// Waiting hosts have yet to be served.
	Waiting []HostID
	// Keywords are those of the first host. They are nil until the driver has told them.
	Keywords  *Inspected
	Confirmed bool
	// Started is set once a host is running the task.
	Started bool
	// Held jobs are settled in the order in which they were started.
	Held []JobID
}

// giveTurn lets the strategy pick the hosts that go next, or else wakes some that wait. It reports whether anything came of it.
func (s *State) giveTurn() bool {
	if s.halted() || s.Running >= s.Forks {
		return false
	}
	if !s.lockStep() {
		s.enforceLimits()
	}
	hosts := StrategyNamed(s.Strategy).Pick(s)
	if len(hosts) == 0 {
		return s.openGate() || s.conveneComplete() || s.Running == 0 && s.conveneEarliest()
	}
	first := s.Cursors[hosts[0]]
	switch {
	case s.lockStep():
		s.beginTurn(hosts)
	case s.obey(first):
	case first.Task == none:
		s.Queue.leavePlay(first.ID)
	case !s.waitsToLeaveBlock(first):
		s.beginTurn(hosts)
	}
	return true
}

func (s *State) beginTurn(hosts []HostID) {
	s.Turn = &turn{Task: s.Cursors[hosts[0]].Task, Waiting: hosts}
}

// pursue takes a turn one step further, and reports whether it could.
func (s *State) pursue(t *turn) bool {
	serving := len(t.Waiting) > 0 && !s.halted()
	switch {
	case s.releaseHeld(t, serving):
	case serving && !t.Started:
		s.serve(t)
	case serving && s.Running < s.limit(t):
		s.runNext(t)
	case s.lockStep() && s.Running > 0:
		return false
	default:
		s.endTurn()
	}
	return true
}

// serve does the next thing that the turn's task calls for, up to its first job.
func (s *State) serve(t *turn) {
	task := s.node(t.Task)
	switch {
	case s.Phase == runningMoved:
		s.meet(t)
	case task.Kind == Deferred:
		s.enterDeferred(t)
	case t.Keywords == nil:
		s.emit(Inspect{Host: t.Waiting[0], Task: t.Task})
	case task.Kind == Module && s.Early.Results[task.Key] != nil:
		s.takeMoved(t.takeHost(), s.Early.Results[task.Key])
	case task.Kind == Flush:
		s.flush(s.Cursors[t.takeHost()])
	case task.Kind == Meta:
		s.runMeta(t)
	case !t.Keywords.Once && s.Queue.Active[t.Task] >= s.limit(t):
		s.Queue.park(t.takeHost(), t.Task)
	case s.Confirms && !t.Confirmed:
		s.emit(Confirm{t.Task})
	case s.lockFor(task, t.Keywords):
	case t.Keywords.Once:
		s.meet(t)
	default:
		s.runNext(t)
	}
}

func (t *turn) takeHost() HostID {
	host := t.Waiting[0]
	t.Waiting = t.Waiting[1:]
	return host
}

func (i Inspected) applyTo(s *State) {
	s.Turn.Keywords = &i
	if i.Fatal && !s.lockStep() {
		s.Cursors[s.Turn.Waiting[0]].Place.markGated()
	}
}

func (c Confirmed) applyTo(s *State) {
	t := s.Turn
	s.Confirms = !c.All
	t.Confirmed = c.Yes || c.All
	if !t.Confirmed {
		s.skipRest(t)
		s.Queue.unpark(t.Task) // this host may be the one that a free place went to
	}
}

// skipRest moves the turn's waiting hosts past its task.
func (s *State) skipRest(t *turn) {
	for len(t.Waiting) > 0 {
		s.advance(s.Cursors[t.takeHost()])
	}
}

// limit is how many hosts may run the turn's task at once.
func (s *State) limit(t *turn) int {
	if t.Keywords.Throttle > 0 {
		return min(t.Keywords.Throttle, s.Forks)
	}
	return s.Forks
}

// banner says how a task is announced, which in lock step is once for each turn.
func (s *State) banner(first bool) Banner {
	switch {
	case !s.lockStep():
		return SharedBanner
	case first:
		return NewBanner
	}
	return SameBanner
}

func (s *State) runNext(t *turn) {
	j := &job{Host: t.takeHost(), Task: t.Task}
	s.run(j, s.banner(!t.Started))
	t.Started = true
	if !s.lockStep() {
		s.Queue.Active[t.Task]++
	}
	if s.settlesInOrder(t.Task) {
		t.Held = append(t.Held, j.ID)
	}
}

func (s *State) settlesInOrder(task NodeID) bool {
	return s.lockStep() && (s.node(task).Instant || s.node(task).Kind == Include)
}

// releaseHeld makes held jobs due, and reports whether it did. Includes go all at once, so that hosts are named together.
func (s *State) releaseHeld(t *turn, serving bool) bool {
	count := 0
	switch {
	case len(t.Held) == 0:
	case s.node(t.Task).Kind == Include:
		if !serving && s.Running == 0 {
			count = len(t.Held)
		}
	case s.Jobs[t.Held[0]].Ended:
		count = 1
	}
	s.Due = append(s.Due, t.Held[:count]...)
	t.Held = t.Held[count:]
	return count > 0
}

func (s *State) endTurn() {
	s.Turn = nil
	if !s.lockStep() || s.Phase == runningMoved {
		return
	}
	s.enforceLimits()
	for _, c := range s.Cursors {
		s.obey(c)
	}
}
