package schedule

// Command is something for the driver to do.
type Command interface{ isCommand() }

// Questions. The driver answers each with the completion that it names, or with Aborted.
type (
	// Inspect asks for the keywords that decide how a host's task is scheduled: Inspected.
	Inspect struct {
		Host HostID
		Task NodeID
	}
	// Confirm asks the user whether to run a task: Confirmed.
	Confirm struct{ Task NodeID }
	// RunMeta tests a meta task's condition, and does the part of its action that is not scheduling: MetaRan.
	RunMeta struct {
		Host      HostID
		Task      NodeID
		Banner    Banner
		InHandler bool
	}
	// Load loads what an include's job asked for: Loaded.
	Load struct{ Job JobID }
	// Notify looks up the handlers that a job names: Notified. Unless Changed, only those count that an earlier run left undone.
	Notify struct {
		Host    HostID
		Job     JobID
		Changed bool
	}
	// FindHandlers asks which handlers some names mean by now, since an include may have redefined one: HandlersFound.
	// WithDebts adds all that an earlier run left undone.
	FindHandlers struct {
		Host      HostID
		Names     []string
		WithDebts bool
	}
	// Admit asks which of the hosts would come to PrePhase.Moved[Index]: Admitted.
	Admit struct {
		Index int
		Hosts []HostID
	}
)

// Orders, which need no answer.
type (
	// Run starts a job. Ended tells of its end. With Once, it runs on behalf of other hosts too.
	Run struct {
		Job    JobID
		Host   HostID
		Task   NodeID
		Once   bool
		Banner Banner
		// Rescuable says that its failure would take the host to a rescue.
		Rescuable bool
	}
	// Report counts a job's result and tells of it. Within, for a failure, has the includes' items that led to the task.
	Report struct {
		Job     JobID
		Rescued bool
		Within  []Item
	}
	// Keep gives a host the variables of a job's result. The effects that are not a host's own are made only with First.
	Keep struct {
		Host  HostID
		Job   JobID
		First bool
	}
	// Lend gives hosts the variables of a moved task's result until EndPrePhase, so that the next moved tasks see them.
	Lend struct {
		Hosts []HostID
		Job   JobID
	}
	// Forget says that no later command names a job.
	Forget struct{ Job JobID }
	// ReportIncluded tells which hosts took up what was loaded since the last such command.
	ReportIncluded struct{}
	// ReportHandled tells that a host has run a handler.
	ReportHandled struct {
		Host    HostID
		Handler NodeID
	}
	// Rescue tells a host which job's failure its rescue is for.
	Rescue struct {
		Host HostID
		Job  JobID
	}
	// Remove takes a host off the play's lists of hosts. It may still have an `always` to run.
	Remove struct{ Host HostID }
	// ReportDone tells that a host has no more tasks.
	ReportDone struct {
		Host   HostID
		Failed bool
	}
	// SetLock takes the project's lock, or lets it go. What is held at Finish is let go too.
	SetLock struct{ Held bool }
	// BeginPrePhase comes before the pre-phase's first own task, if it comes to one.
	BeginPrePhase struct{}
	// EndPrePhase comes in any case, if a pre-phase is wanted.
	EndPrePhase struct{ Begun, Failed bool }
	// Finish ends the batch. EndsPlay skips the play's other batches, and EndsRun all that is left.
	Finish struct {
		Casualties        []Casualty
		TooManyFailed     bool
		EndsPlay, EndsRun bool
	}
)

// Banner says how a task is announced.
type Banner int

const (
	// NewBanner announces it afresh, as each turn in lock step does.
	NewBanner Banner = iota
	// SameBanner puts it under the last announcement.
	SameBanner
	// SharedBanner announces it once, whichever host reaches it first.
	SharedBanner
)

// Item is one of the things that a host's include asked for.
type Item struct {
	Include NodeID
	Index   int
}

// Casualty is a host that did not come through the batch.
type Casualty struct {
	Host HostID
	Fate Fate
	Stop Stop
}

// Fate is how a casualty ended.
type Fate int

// The fates. A Broken host has failed, and a Lost one is unreachable. An Unfinished one has tasks left.
const (
	Broken Fate = iota
	Lost
	Unfinished
)

// Stop is why a host ended early through no failure of its own. Job is the one that failed, if one did.
type Stop struct {
	Reason Reason
	Job    JobID
}

// Reason is the kind of a Stop.
type Reason int

// The reasons.
const (
	NotStopped Reason = iota
	FailedElsewhere
	SetupFailed
	TooManyFailed
	RunEnded
)

func (Inspect) isCommand()        {}
func (Confirm) isCommand()        {}
func (RunMeta) isCommand()        {}
func (Load) isCommand()           {}
func (Notify) isCommand()         {}
func (FindHandlers) isCommand()   {}
func (Admit) isCommand()          {}
func (Run) isCommand()            {}
func (Report) isCommand()         {}
func (Keep) isCommand()           {}
func (Lend) isCommand()           {}
func (Forget) isCommand()         {}
func (ReportIncluded) isCommand() {}
func (ReportHandled) isCommand()  {}
func (Rescue) isCommand()         {}
func (Remove) isCommand()         {}
func (ReportDone) isCommand()     {}
func (SetLock) isCommand()        {}
func (BeginPrePhase) isCommand()  {}
func (EndPrePhase) isCommand()    {}
func (Finish) isCommand()         {}
