package schedule

// lockNeeds are the scheduler's reasons to hold the project's lock. A setup task that stays in place also takes it for itself.
type lockNeeds struct {
	// Phase is set through the pre-phase, or through a play that locks throughout.
	Phase bool
	// Until is the Key of the task that the lock is kept for, after the one before it.
	Until string
}

func (l lockNeeds) held() bool { return l.Phase || l.Until != "" }

// setLock tells the driver if new needs change whether the lock is held, and reports whether they do.
func (s *State) setLock(needs lockNeeds) bool {
	changes := needs.held() != s.Lock.held()
	s.Lock = needs
	if changes {
		s.emit(SetLock{Held: needs.held()})
	}
	return changes
}

func (s *State) holdLock(held bool) bool {
	return s.setLock(lockNeeds{Phase: held, Until: s.Lock.Until})
}

// lockFor keeps the lock through a play on the controller alone that installs, except while it waits.
// It reports whether the driver has something to do first.
func (s *State) lockFor(task *Node, keywords *Inspected) bool {
	s.LocksThroughout = s.LocksThroughout || keywords.InstallsAlone
	if !s.LocksThroughout || task.Gathers {
		return false
	}
	return s.holdLock(!task.Waits)
}

// passLockOn keeps the lock after a job, if the next task goes on with what it installed.
func (s *State) passLockOn(j *job) {
	task := s.node(j.Task)
	awaited := s.Lock.Until != "" && s.Lock.Until == task.Key
	first := s.Lock.Until == "" && j.Outcome.Locked
	if !awaited && !first {
		return
	}
	until := task.LocksUntil
	if j.Outcome.stops() {
		until = ""
	}
	s.setLock(lockNeeds{Phase: s.Lock.Phase, Until: until})
}
