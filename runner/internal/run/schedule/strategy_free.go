package schedule

// free lets every host begin, and then has them take turns.
type free struct{}

func (free) Name() string { return "free" }
func (free) Pace() Pace   { return Apart }

func (free) Pick(s *State) []HostID {
	if len(s.Queue.Outside) > 0 {
		return s.Queue.takeOutside()
	}
	return s.Queue.takeReady()
}
