package schedule

import "slices"

// meeting is where hosts gather for a task that runs once. A waiting host holds no fork.
type meeting struct {
	Task NodeID
	// Waiting hosts have yet to be tried. Passed ones were, and the task was not for them.
	Waiting, Passed []HostID
	Running         bool
	// Behind is the first host that may still come.
	Behind HostID
	// Result is the job that did the work.
	Result *job
}

type meetings struct {
	At map[visit]*meeting
	// Open lists those at which hosts wait for others to come.
	Open []visit
}

func newMeetings() meetings { return meetings{At: map[visit]*meeting{}} }

// dismiss empties every meeting, and returns the hosts that waited.
func (ms *meetings) dismiss() []HostID {
	var waiting []HostID
	for _, m := range ms.At {
		waiting = append(waiting, m.Waiting...)
		m.Waiting, m.Behind = nil, 0
	}
	ms.Open = nil
	return waiting
}

// meet brings a turn's hosts to the meeting for its task.
func (s *State) meet(t *turn) {
	key := s.Cursors[t.Waiting[0]].Place.visitOf(t.Task)
	m := s.Meetings.At[key]
	if m == nil {
		m = &meeting{Task: t.Task}
		s.Meetings.At[key] = m
	}
	arrivals := t.Waiting
	t.Waiting = nil
	if m.Result != nil {
		s.share(m.Result, arrivals)
		return
	}
	for _, host := range arrivals {
		at, _ := slices.BinarySearch(m.Waiting, host)
		m.Waiting = slices.Insert(m.Waiting, at, host)
	}
	switch {
	case m.Running:
	case s.lockStep() || s.Pace == Pinned:
		s.convene(key)
	case !slices.Contains(s.Meetings.Open, key):
		s.Meetings.Open = append(s.Meetings.Open, key)
	}
}

// convene tries a meeting's task for the first waiting host.
func (s *State) convene(key visit) {
	s.Meetings.Open = slices.DeleteFunc(s.Meetings.Open, func(open visit) bool { return open == key })
	m := s.Meetings.At[key]
	host := m.Waiting[0]
	m.Waiting, m.Running = m.Waiting[1:], true
	s.run(&job{Host: host, Task: m.Task, Once: true, Meeting: key}, s.banner(len(m.Passed) == 0))
}

// conveneComplete starts a meeting that every live host has reached or passed, and reports whether there was one.
func (s *State) conveneComplete() bool {
	s.closeDesertedMeetings()
	for _, key := range s.Meetings.Open {
		m := s.Meetings.At[key]
		for int(m.Behind) < len(s.Cursors) && s.Cursors[m.Behind].compare(s.Cursors[m.Waiting[0]]) >= 0 {
			m.Behind++
		}
		if int(m.Behind) == len(s.Cursors) {
			s.convene(key)
			return true
		}
	}
	return false
}

// conveneEarliest starts the earliest meeting when no host can advance, and reports whether there was one.
func (s *State) conveneEarliest() bool {
	if len(s.Meetings.Open) == 0 {
		return false
	}
	first := func(key visit) *cursor { return s.Cursors[s.Meetings.At[key].Waiting[0]] }
	s.convene(slices.MinFunc(s.Meetings.Open, func(a, b visit) int { return first(a).compare(first(b)) }))
	return true
}

// closeDesertedMeetings forgets the hosts that were ended while they waited, and the meetings that this leaves empty.
func (s *State) closeDesertedMeetings() {
	s.Meetings.Open = slices.DeleteFunc(s.Meetings.Open, func(key visit) bool {
		m := s.Meetings.At[key]
		for len(m.Waiting) > 0 && s.Cursors[m.Waiting[0]].Task == none {
			m.Waiting = m.Waiting[1:]
		}
		return len(m.Waiting) == 0
	})
}

// settleOnce tries the next host if the task was not for this one, and otherwise gives all who met the result.
func (s *State) settleOnce(j *job) {
	m := s.Meetings.At[j.Meeting]
	m.Running = false
	m.Waiting = slices.DeleteFunc(m.Waiting, func(host HostID) bool { return s.Cursors[host].Task == none })
	decided := j.Outcome.Status != PassedOver || s.skipsForAll(m)
	if !decided {
		s.emit(Keep{Host: j.Host, Job: j.ID, First: true})
		s.emit(Forget{j.ID})
		m.Passed = append(m.Passed, j.Host)
		if len(m.Waiting) > 0 && !s.halted() {
			s.convene(j.Meeting)
			return
		}
	}
	passed, others := m.Passed, slices.Concat(m.Passed, m.Waiting)
	m.Passed, m.Waiting, m.Behind = nil, nil, 0
	if s.lockStep() { // nobody comes late
		delete(s.Meetings.At, j.Meeting)
	}
	switch {
	case s.Phase == runningMoved && decided:
		s.settleMoved(j, others)
	case s.Phase == runningMoved:
	case decided:
		m.Result = j
		s.accept(j)
		s.share(j, others)
	default:
		for _, host := range passed {
			s.advance(s.Cursors[host])
		}
	}
}

// skipsForAll reports whether one host's false condition skips a meeting's task for all. Under linear the first host's does, as in Ansible.
func (s *State) skipsForAll(m *meeting) bool {
	return s.lockStep() && len(m.Waiting) == 0 || s.Pace == Together && !s.node(m.Task).ServesPlay
}

// share gives hosts the result of a job that another one ran, and moves them on.
func (s *State) share(j *job, hosts []HostID) {
	for _, host := range s.heirs(j, hosts) {
		s.emit(Keep{Host: host, Job: j.ID})
	}
	if s.lockStep() && s.spreads(j) { // the end of the turn stops them, with all the others
		return
	}
	for _, host := range hosts {
		s.Moves = append(s.Moves, move{Host: host, Job: j})
	}
}

// heirs lists the hosts that get a shared result's variables. In lock step they need not have come to the task.
func (s *State) heirs(j *job, met []HostID) []HostID {
	if !s.lockStep() {
		return met
	}
	if s.Pace == Together && s.Turn.Keywords.Unshared {
		return nil
	}
	var heirs []HostID
	for _, c := range s.Cursors {
		if c.ID != j.Host && !c.Lost {
			heirs = append(heirs, c.ID)
		}
	}
	return heirs
}
