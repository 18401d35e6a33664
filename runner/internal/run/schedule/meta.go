package schedule

// MetaAction is what a meta task asks of the scheduler.
type MetaAction int

// The actions. GoOn stands for a task that was skipped, and for one whose work is all the driver's.
const (
	GoOn MetaAction = iota
	FlushHandlers
	ClearErrors
	EndRole
	EndHost
	EndBatch
	EndPlay
)

func (s *State) runMeta(t *turn) {
	c := s.Cursors[t.takeHost()]
	s.emit(RunMeta{Host: c.ID, Task: t.Task, Banner: s.banner(true), InHandler: c.Place.flush() != none})
}

func (m MetaRan) applyTo(s *State) {
	c := s.Cursors[m.Host]
	switch m.Action {
	case GoOn:
		s.advance(c)
	case FlushHandlers:
		s.flush(c)
	case ClearErrors:
		s.clearErrors(c)
		s.advance(c)
	case EndRole:
		c.leaveRole(&s.Program)
		s.seek(c)
	case EndHost:
		s.drop(c)
	case EndBatch, EndPlay:
		s.EndsPlay = s.EndsPlay || m.Action == EndPlay
		s.endAll(c)
	}
	if m.ForAll {
		s.skipRest(s.Turn)
	}
}

// endAll ends the batch for every host. One that goes at its own pace first finishes the rescue or always that it is in.
func (s *State) endAll(by *cursor) {
	h := halt{Place: by.Place.clone(), Catcher: noCatcher}
	for _, c := range s.live() {
		if c != by && s.Pace != Together && h.awaitsTidying(c, 0) {
			c.Halts = append(c.Halts, h)
		} else {
			s.drop(c)
		}
	}
	s.recall()
}
