package schedule

import (
	"cmp"
	"slices"
)

// limits is the state of any_errors_fatal and max_fail_percentage.
type limits struct {
	// Failures are those since the limits were last enforced.
	Failures []failure
	// Casualties are the hosts that have failed for good, or will have once they have tidied up.
	Casualties map[HostID]bool
	// Imposed holds the tasks and blocks whose fatal failure is a halt already.
	Imposed map[visit]bool
	// TooMany and Fatal say which limit was passed. Either ends the run once the hosts have tidied up.
	TooMany, Fatal bool
}

// failure is a job that stopped its host, and where that stood.
type failure struct {
	Job   *job
	Place place
}

func newLimits() limits { return limits{Casualties: map[HostID]bool{}, Imposed: map[visit]bool{}} }

func (l *limits) passed() bool { return l.TooMany || l.Fatal }

// enforceLimits runs after each turn in lock step, and otherwise before each.
func (s *State) enforceLimits() {
	failures := s.Limits.Failures
	s.Limits.Failures = nil
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Compare(a.Job.ID, b.Job.ID) })
	first := slices.IndexFunc(failures, func(f failure) bool { return s.spreads(f.Job) })
	if first >= 0 && !s.halted() {
		s.spread(failures[first], failures)
	}
	failed := float64(len(s.Limits.Casualties) + s.FailedBefore)
	if s.MaxFail >= 0 && !s.Limits.TooMany && failed*100 > s.MaxFail*float64(s.Size) {
		s.Limits.TooMany = true
		s.impose(halt{Stop: Stop{Reason: TooManyFailed}, Catcher: noCatcher})
	}
}

// spreads reports whether a job's failure is that of all hosts, and not only of those at its task.
func (s *State) spreads(j *job) bool {
	return j.Outcome.stops() && (j.Outcome.Fatal || j.Once && s.Pace == Together)
}

// spread makes one failure that of all hosts, but for those that have just had their own.
func (s *State) spread(cause failure, all []failure) {
	h := halt{Stop: Stop{FailedElsewhere, cause.Job.ID}, Place: cause.Place, Catcher: cause.Place.catcher()}
	if s.lockStep() {
		h.InStep = cause.Job.Task
		failed := map[HostID]bool{}
		for _, f := range all {
			failed[f.Job.Host] = true
		}
		for _, c := range s.Cursors {
			if !failed[c.ID] && !h.spares(c) {
				s.strike(c, &h)
			}
		}
		return
	}
	key, caught := h.Place.visitOf(cause.Job.Task), h.Catcher != noCatcher
	if caught {
		key = h.Place.visitOf(h.Place[h.Catcher].Block)
	}
	// Each host takes a run_once task's result, and so its rescue, when it comes to the task.
	if s.Limits.Imposed[key] || cause.Job.Once && caught {
		return
	}
	s.Limits.Imposed[key] = true
	s.Limits.Fatal = s.Limits.Fatal || !caught
	s.impose(h)
}

// clearErrors lets the batch's failed and lost hosts take part in later plays.
func (s *State) clearErrors(by *cursor) {
	s.Limits = newLimits()
	by.Halts = slices.DeleteFunc(by.Halts, func(h halt) bool { return h.Stop.Reason != NotStopped && h.Catcher == noCatcher })
	for _, c := range s.Cursors {
		// It was stopped short of this task, where linear would have let it go on, so the rest of the play is still missing there.
		if c.Stopped.Reason != NotStopped && c.Task == none && s.Pace != Together {
			continue
		}
		c.Failed, c.Lost, c.Stopped = false, false, Stop{}
		for depth := range c.Place {
			c.Place[depth].Failing, c.Place[depth].PastRescue = false, false
		}
	}
}
