package schedule

// Completion is what the driver tells the scheduler.
type Completion interface{ applyTo(*State) }

type (
	// Ended says that a job has its result. Apply it when Next has nothing more to give.
	Ended struct {
		Job     JobID
		Outcome Outcome
	}
	// Aborted says that a fault ends the run as soon as the running jobs have ended. It may come at any time.
	Aborted struct{}
	// Interrupted says the same of an interrupt, which also fails the running jobs.
	Interrupted struct{}
	// Abandoned says, after Interrupted, that the running jobs are not waited for.
	Abandoned struct{}
)

// The answers to questions.
type (
	// Inspected answers Inspect.
	Inspected struct {
		// Once says that the task runs for one host on behalf of all. With Unshared, under linear only that host gets its result.
		Once, Unshared bool
		Throttle       int
		// Fatal is any_errors_fatal.
		Fatal bool
		// InstallsAlone says that the task is an install in a play on the controller alone.
		InstallsAlone bool
	}
	// Confirmed answers Confirm. With All, nothing more is asked.
	Confirmed struct{ Yes, All bool }
	// MetaRan answers RunMeta. With ForAll, the answer stands for the other hosts that take the task together with this one.
	MetaRan struct {
		Host   HostID
		Action MetaAction
		ForAll bool
	}
	// Loaded answers Load. Outcome replaces the job's, since loading may fail.
	Loaded struct {
		Job     JobID
		Outcome Outcome
		// Inclusions are the blocks that the host is to run. Hosts that include the same thing get the same block.
		Inclusions []NodeID
		// Nodes and Handlers are new to the program.
		Nodes    []Node
		Handlers []NodeID
	}
	// Notified answers Notify with the names that mean some handler, and those handlers. HasDebts replaces the host's.
	Notified struct {
		Host     HostID
		Names    []string
		Handlers []NodeID
		HasDebts bool
	}
	// HandlersFound answers FindHandlers.
	HandlersFound struct {
		Host     HostID
		Handlers []NodeID
	}
	// Admitted answers Admit. With Stays, neither this task nor any later one is moved after all.
	Admitted struct {
		Hosts []HostID
		Stays bool
	}
)

// Outcome is a job's result, reduced to what decides where its host goes.
type Outcome struct {
	Status  Status
	Changed bool
	// Notifies says that the task names handlers.
	Notifies bool
	// Ignored is ignore_errors or ignore_unreachable, and Fatal is any_errors_fatal. A Terminal failure is past any rescue.
	Ignored, Fatal, Terminal bool
	// Locked says that the job took the project's lock, which the driver lets go after the commands that Ended brings.
	Locked bool
}

// Status is how a job ended.
type Status int

// The statuses. PassedOver is a task that was not for the host. Declined is one that its module skipped, as in check mode.
const (
	OK Status = iota
	PassedOver
	Declined
	Failed
	Unreachable
)

func (o Outcome) wentWrong() bool { return o.Status == Failed || o.Status == Unreachable }

// stops reports whether the host cannot simply go on.
func (o Outcome) stops() bool { return o.wentWrong() && !o.Ignored }

func (Aborted) applyTo(s *State)     { s.Aborted = true }
func (Interrupted) applyTo(s *State) { s.Interrupted = true }

func (Abandoned) applyTo(s *State) {
	clear(s.Jobs)
	s.Running = 0
	if s.Turn != nil {
		s.Turn.Held = nil
	}
}
