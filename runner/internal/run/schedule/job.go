package schedule

// job is one run of a task for one host. Once it is settled it never changes, so a copy is as good as the original.
type job struct {
	ID   JobID
	Host HostID
	Task NodeID
	// Once says that the job runs for the hosts of a Meeting.
	Once    bool
	Meeting visit

	Ended   bool
	Outcome Outcome
	// An include is Loaded before it is settled, which gives its Inclusions.
	Loaded     bool
	Inclusions []NodeID
}

func (s *State) run(j *job, banner Banner) {
	s.LastJob++
	j.ID = s.LastJob
	s.Jobs[j.ID] = j
	s.Running++
	s.emit(Run{Job: j.ID, Host: j.Host, Task: j.Task, Once: j.Once, Banner: banner, Rescuable: s.Cursors[j.Host].Place.rescuable()})
}

func (e Ended) applyTo(s *State) {
	j := s.Jobs[e.Job]
	j.Ended, j.Outcome = true, e.Outcome
	s.Running--
	s.passLockOn(j)
	if j.Once || !s.settlesInOrder(j.Task) {
		s.Due = append(s.Due, j.ID)
	}
}

func (l Loaded) applyTo(s *State) {
	s.Nodes = append(s.Nodes, l.Nodes...)
	s.Handlers = append(s.Handlers, l.Handlers...)
	j := s.Jobs[l.Job]
	j.Loaded, j.Outcome, j.Inclusions = true, l.Outcome, l.Inclusions
}

// settleNext reports the first job that is due, and says what becomes of its result.
func (s *State) settleNext() {
	j := s.Jobs[s.Due[0]]
	includes := s.node(j.Task).Kind == Include
	if includes && !j.Loaded {
		s.emit(Load{j.ID})
		return
	}
	s.Due = s.Due[1:]
	delete(s.Jobs, j.ID)
	s.report(j)
	if includes && len(s.Due) == 0 {
		s.emit(ReportIncluded{})
	}
	if j.Once {
		s.settleOnce(j)
		return
	}
	if !s.lockStep() {
		s.Queue.leaveTask(j.Task)
	}
	s.accept(j)
}

func (s *State) report(j *job) {
	c, outcome := s.Cursors[j.Host], j.Outcome
	report := Report{Job: j.ID}
	// No rescue that a host happens to be in is meant for a moved task.
	if outcome.Status == Failed && !outcome.Ignored && !outcome.Terminal && s.Phase != runningMoved {
		report.Rescued = c.Place.rescuable()
	}
	if outcome.wentWrong() && c.Task == j.Task {
		report.Within = c.Place.items()
	}
	s.emit(report)
}

// accept gives a job's result to its own host.
func (s *State) accept(j *job) {
	s.emit(Keep{Host: j.Host, Job: j.ID, First: true})
	s.Moves = append(s.Moves, move{Host: j.Host, Job: j, Own: true})
	if j.Outcome.stops() {
		s.Limits.Failures = append(s.Limits.Failures, failure{Job: j, Place: s.Cursors[j.Host].Place.clone()})
	}
}
