package schedule

// Strategy picks which hosts may go. It keeps no state of its own, and all else is the same under every strategy of one Pace.
type Strategy interface {
	// Name is the value of the play's keyword.
	Name() string
	Pace() Pace
	// Pick is called when a fork is free. Under Together it returns hosts that are all at one task, and is called again when they
	// are through it. Otherwise it takes one host out of the state's Queue. It returns nothing if no host may go.
	Pick(s *State) []HostID
}

// Pace says whom a host waits for.
type Pace int

const (
	// Together hosts take each task in lock step.
	Together Pace = iota
	// Apart hosts go at their own pace, and wait for each other where a task runs once.
	Apart
	// Pinned hosts go at their own pace, and never wait for one that has not begun.
	Pinned
)

// Strategies are all that a play may name.
var Strategies = []Strategy{
	linear{},
	free{},
	hostPinned{},
}

// StrategyNamed returns nil if there is none of that name.
func StrategyNamed(name string) Strategy {
	for _, strategy := range Strategies {
		if strategy.Name() == name {
			return strategy
		}
	}
	return nil
}
