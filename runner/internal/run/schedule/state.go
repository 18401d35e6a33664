// Package schedule decides what each host of a batch does next. It is a state machine, with no goroutine, I/O or template.
//
// A driver calls Next, and carries out the commands that it returns, in order. The last of them may be a question, whose answer
// the driver gives to Apply before it calls Next again. When Next returns nothing, the driver waits for a job, and applies its end.
// The command Finish ends the batch. A list of commands is valid until the next one is returned.
//
// Hosts, tasks and jobs are known by number. The driver keeps what the numbers stand for.
package schedule

// Batch is one run of a play, on all its hosts or on one `serial` share of them.
type Batch struct {
	Program
	Strategy string
	// Hosts are those that have not failed before. Size counts the others too.
	Hosts []Host
	Size  int
	Forks int
	// MaxFail is max_fail_percentage, or negative for none.
	MaxFail float64
	// FailedBefore counts against MaxFail. Those hosts are part of Size, and not of Hosts.
	FailedBefore int
	// Confirms is --step.
	Confirms bool
	PrePhase PrePhase
	// LocksThroughout is set for a play on the controller alone that installs.
	LocksThroughout bool
}

// Host is what is known of a host before the batch.
type Host struct {
	SkipsGathering bool
	// HasDebts says that an earlier run left handlers of this play undone.
	HasDebts bool
}

// State is all that there is to a batch under way. It is a tree of exported, plain fields, so that between any two calls
// it can be written out, with encoding/json for one, and read back. Only this package reads or sets the fields.
type State struct {
	Batch
	Pace    Pace
	Phase   phase
	Cursors []*cursor

	// Turn is the hosts whose task is being started.
	Turn *turn
	// Jobs have started, and are not yet settled. Running counts those that have not ended.
	Jobs    map[JobID]*job
	LastJob JobID
	Running int
	// Due jobs are to be settled, and then Moves take their hosts on. Both come before anything else.
	Due   []JobID
	Moves []move

	Queue    queue
	Meetings meetings
	Gates    gates
	Limits   limits
	Early    earlyTasks
	Lock     lockNeeds

	// After either of these, nothing more is started.
	Aborted, Interrupted bool
	EndsPlay             bool

	// commands is empty between calls. Its array is used again for the next ones.
	commands []Command
}

type phase int

const (
	starting phase = iota
	// opening takes all hosts through the play's first tasks in lock step, and runningMoved then runs those that were moved ahead.
	opening
	runningMoved
	fanningOut
	finished
)

// New returns the state of a batch that has not begun. Its strategy must be one of Strategies.
func New(batch Batch) *State {
	s := &State{
		Batch: batch, Pace: StrategyNamed(batch.Strategy).Pace(), Jobs: map[JobID]*job{},
		Queue: newQueue(), Meetings: newMeetings(), Gates: newGates(), Limits: newLimits(), Early: newEarlyTasks(),
	}
	for id, host := range batch.Hosts {
		s.Cursors = append(s.Cursors, newCursor(HostID(id), host, s.frameOf(batch.Root)))
	}
	return s
}

// Next returns what is to be done now. It returns nothing if a job must end first, or the batch has finished.
func (s *State) Next() []Command {
	for progress := true; progress && len(s.commands) == 0; {
		progress = s.step()
	}
	return s.takeCommands()
}

// Apply takes a completion, and returns the commands that follow from it at once.
func (s *State) Apply(completion Completion) []Command {
	completion.applyTo(s)
	return s.takeCommands()
}

func (s *State) emit(command Command) { s.commands = append(s.commands, command) }

func (s *State) takeCommands() []Command {
	commands := s.commands
	s.commands = commands[:0]
	return commands
}

// step makes one transition, and reports whether there was one to make.
func (s *State) step() bool {
	switch {
	case s.Phase == finished:
		return false
	case len(s.Due) > 0:
		s.settleNext()
	case len(s.Moves) > 0:
		s.moveNext()
	case s.Turn != nil:
		return s.pursue(s.Turn)
	case s.Phase == starting:
		s.start()
	case s.Phase == opening:
		s.openNext()
	case s.Phase == runningMoved:
		s.admitNextMoved()
	case s.giveTurn():
	case s.Running > 0:
		return false
	default:
		s.finish()
	}
	return true
}

func (s *State) start() {
	for _, c := range s.Cursors {
		s.seek(c)
	}
	if s.PrePhase.Wanted {
		s.Phase = opening
	} else {
		s.fanOut()
	}
}

func (s *State) fanOut() {
	s.Phase = fanningOut
	s.Queue.admit(s.Cursors)
}

// lockStep reports whether the hosts take each task together. They do so in the pre-phase under every strategy.
func (s *State) lockStep() bool { return s.Pace == Together || s.Phase != fanningOut }

func (s *State) halted() bool { return s.Aborted || s.Interrupted }

// finish tells how each host has ended.
func (s *State) finish() {
	s.Phase = finished
	end := Finish{TooManyFailed: s.Limits.TooMany, EndsPlay: s.EndsPlay}
	for _, c := range s.Cursors {
		switch {
		case c.Lost:
			end.Casualties = append(end.Casualties, Casualty{Host: c.ID, Fate: Lost})
		case c.Failed:
			end.Casualties = append(end.Casualties, Casualty{Host: c.ID, Fate: Broken, Stop: c.Stopped})
		case c.Task != none:
			end.Casualties = append(end.Casualties, Casualty{Host: c.ID, Fate: Unfinished, Stop: Stop{Reason: RunEnded}})
		}
	}
	end.EndsRun = s.Limits.passed() || len(end.Casualties) == s.Size && !s.EndsPlay
	s.emit(end)
}
