package schedule

// linear lets the hosts go that have come the least far.
type linear struct{}

func (linear) Name() string { return "linear" }
func (linear) Pace() Pace   { return Together }

func (linear) Pick(s *State) []HostID {
	var earliest []HostID
	for _, c := range s.Cursors {
		if c.Task == none {
			continue
		}
		order := 0
		if len(earliest) > 0 {
			order = c.compare(s.Cursors[earliest[0]])
		}
		if order < 0 {
			earliest = earliest[:0]
		}
		if order <= 0 {
			earliest = append(earliest, c.ID)
		}
	}
	return earliest
}
