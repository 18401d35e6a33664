package schedule

// hostPinned keeps a fork for each host from its first task to its last.
type hostPinned struct{}

func (hostPinned) Name() string { return "host_pinned" }
func (hostPinned) Pace() Pace   { return Pinned }

func (hostPinned) Pick(s *State) []HostID {
	if len(s.Queue.Outside) > 0 && len(s.Queue.Inside) < s.Forks {
		return s.Queue.takeOutside()
	}
	return s.Queue.takeReady()
}
