// Package event holds what a run reports, as typed values.
//
// Every exported field is masked before a reporter sees it, unless its `mask` tag says otherwise:
//
//	never   it identifies something, or is read back: a host, a path of the project, a word of hoist's own
//	host    never, if the inventory has that host
//	name    only what was rendered into it, which the field Written tells
//	prose   all but the names of hosts and groups
//	result  a mapping whose keys are never masked if a module named them
//	values  a mapping whose keys are never masked
package event

import (
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Event is one of the pointer types of this package. Once emitted, it is never changed.
type Event interface{ isEvent() }

// Sink receives events. The engine may emit from any goroutine, so it is given a sink that serialises them.
type Sink interface{ Emit(Event) }

// SinkFunc is a function as a Sink.
type SinkFunc func(Event)

// Emit calls f.
func (f SinkFunc) Emit(e Event) { f(e) }

// Discard is the sink of what nobody is to see.
var Discard Sink = SinkFunc(func(Event) {})

// Task describes a task as it is announced. Every event of one announcement shares the pointer.
type Task struct {
	// ID is the same for all hosts that run the task by the same route.
	ID int
	// Name is rendered, and is the action if the task has no name. It lacks the role.
	Name string `mask:"name"`
	// Written is the name before it is rendered.
	Written string `mask:"never"`
	Role    string `mask:"never"`
	// NamedFor is the host that Name was rendered for, if it may be another for the other hosts that run the task.
	NamedFor string `mask:"never"`
	// Action is as written; Resolved is its full name, such as ansible.builtin.debug.
	Action, Resolved string `mask:"never"`
	// Args are not rendered.
	Args *value.Map `mask:"values"`
	// Lookup is the X of with_X.
	Lookup                string   `mask:"never"`
	Tags                  []string `mask:"never"`
	Pos                   diag.Pos `mask:"never"`
	Handler, Check, NoLog bool
}

// Title is the name that a banner shows.
func (t *Task) Title() string {
	if t.Role != "" {
		return t.Role + " : " + t.Name
	}
	return t.Name
}

// Status is how a task or a loop item ended.
type Status int

// The statuses. A result that changed something is OK, with Changed set.
const (
	OK Status = iota
	Failed
	Skipped
	Unreachable
)

// Style says how much of a result's data is shown without -v.
type Style int

const (
	// Plain results show their data when they fail.
	Plain Style = iota
	// Verbose results always show their data, as assert's do.
	Verbose
	// Printed results show what the user asked to print and nothing else, unmasked on the console, as debug's do.
	Printed
	// Quiet results keep their data to themselves even with -v, as gathered facts do.
	Quiet
	// Silent results have no line when they are OK, as an include's have none.
	Silent
)

type (
	// PlaybookStart opens each playbook named on the command line.
	PlaybookStart struct {
		Path  string `mask:"never"`
		Plays int
		// LaterHosts are those of the plays after the first, as far as their patterns tell before anything has run.
		LaterHosts []string `mask:"never"`
	}
	// PlayStart opens each batch of a play.
	PlayStart struct {
		Name string `mask:"name"`
		// Written is the name, or else the pattern, before it is rendered.
		Written  string   `mask:"never"`
		Pattern  string   `mask:"host"`
		Strategy string   `mask:"never"`
		Pos      diag.Pos `mask:"never"`
		// OwnPace says that the strategy does not keep hosts in lock step.
		OwnPace bool
		// Number is the play's place in its playbook, from 1.
		Number int
		Hosts  []string `mask:"never"`
		// AllHosts are those of all the play's batches.
		AllHosts []string `mask:"never"`
		Check    bool
		// Vars and ExtraVars are the play's and those of -e, unrendered. Either may be nil.
		Vars, ExtraVars *value.Map
	}
	// NoHostsMatched follows the PlayStart of a play that has no hosts.
	NoHostsMatched struct{}
	// NoHostsRemaining says that failures ended the play.
	NoHostsRemaining struct{}
	// PrePhaseStart opens a play's pre-phase.
	PrePhaseStart struct{ Tasks int }
	// PrePhaseEnd closes it.
	PrePhaseEnd struct{ Failed bool }
	// LockWait says that another process holds a lock. Holder is a phrase that names it.
	LockWait struct {
		Path, Holder string `mask:"never"`
	}
	// LockHeld says that this run took (Held) or released the project's lock.
	LockHeld struct {
		Path string `mask:"never"`
		Held bool
	}
	// TaskStart announces a task once. With Interleaved, results of other tasks may come before its own,
	// so a console prints the banner when a result needs it.
	TaskStart struct {
		Task        *Task
		Interleaved bool
	}
	// HostStart says that a host began a task.
	HostStart struct {
		Host string `mask:"never"`
		Task *Task
	}
	// Acting says that a task is about to do what may outlast the run. A sink that must not lose its HostStart stores that now.
	Acting struct{}
	// Result ends a task, or one loop item, on one host. Under NoLog, Data and Label are already censored.
	Result struct {
		Host string `mask:"never"`
		// Delegate is the host that ran the task, if it is another; Address is where that host was reached.
		Delegate, Address string `mask:"host"`
		// HostAddress is the ansible_host of Host, if it has one and the task connected to it.
		HostAddress string `mask:"host"`
		Task        *Task
		Status      Status
		Changed     bool
		// Ignored is a failure under ignore_errors or ignore_unreachable; Rescued is one that a rescue takes up.
		Ignored, Rescued bool
		// CutOff is a failure that an interrupt of the run caused.
		CutOff bool
		// Once says that Host ran the task on behalf of others.
		Once  bool
		NoLog bool
		Style Style
		// Data is what register would hold.
		Data *value.Map `mask:"result"`
		// Diffs are set in diff mode. Each has before, after, before_header, after_header or prepared, as in Ansible.
		Diffs []*value.Map
		// Resources are those of a Puppet run that were not in order.
		Resources []Resource
		// Warnings are that run's own. Unlike a module's, they are shown with their host.
		Warnings []string
		// IsItem marks one loop item, shown as Label. Looped marks the result that sums up a loop's items.
		IsItem, Looped bool
		Label          any
		// Within has, for a failure, the labels of the looped includes' items that led to the task, outermost first.
		Within []any
		// OwnTask is, for a failure, Task with its name rendered for Host. It is nil unless Task was named for another host.
		OwnTask *Task
		// Err is the cause of a failure on the controller, which diag can render.
		Err error
		// Foresight is nil outside a preview.
		Foresight *Foresight
	}
	// Retry says that an until loop will try again.
	Retry struct {
		Host     string `mask:"never"`
		Delegate string `mask:"host"`
		Task     *Task
		Left     int
		Data     *value.Map
	}
	// Progress says how far a long task is, for the status on a terminal. Note is hoist's own words.
	Progress struct {
		Host, Note string `mask:"never"`
	}
	// Async reports on a polled job. State is "poll", "ok" or "failed".
	Async struct {
		Host, JobID, State string `mask:"never"`
		Task               *Task
	}
	// Output is one line that a running command printed.
	Output struct {
		Host   string `mask:"never"`
		Task   *Task
		Line   string
		Stderr bool
	}
	// Included says which hosts took up a file or role.
	Included struct {
		Name   string   `mask:"never"`
		Hosts  []string `mask:"never"`
		Task   *Task
		IsItem bool
		Label  any
	}
	// Notified says that a host owes a handler.
	Notified struct {
		Host string `mask:"never"`
		Debt
	}
	// HandlerDone ends a Notified.
	HandlerDone struct {
		Host string `mask:"never"`
		Debt
	}
	// HostDone says that a host has no more tasks in its batch. Failed includes lost hosts.
	HostDone struct {
		Host   string `mask:"never"`
		Failed bool
	}
	// Interrupted says that the run was told to end, and is waiting for its commands to do so.
	Interrupted struct{}
	// HostStopped says that a host that did not fail was stopped before its end.
	HostStopped struct {
		Host string `mask:"never"`
		// Reason is hoist's own words. A task's name in it is masked already.
		Reason string `mask:"never"`
	}
	// Message is a line for the console, shown from the given verbosity.
	Message struct {
		Text      string
		Verbosity int
		Stderr    bool
	}
	// Notice is hoist's own news, which Ansible would not print. It names nothing but hosts and runs.
	Notice struct {
		Text string `mask:"never"`
	}
	// Warning is shown once for each text and place.
	Warning struct {
		Text        string   `mask:"prose"`
		Pos         diag.Pos `mask:"never"`
		Deprecation bool
	}
	// Error is a fault that belongs to no result.
	Error struct{ Err error }
	// Stats ends a playbook.
	Stats struct {
		// Hosts are sorted by name.
		Hosts []HostStats `mask:"never"`
		// Custom holds set_stats data by host name; the run's own is under "_run".
		Custom *value.Map `mask:"values"`
		// Unfinished names the hosts that failed, were lost, were stopped or were never started.
		Unfinished []string `mask:"never"`
		Elapsed    time.Duration
	}
)

// Debt names a handler so that a later run of the playbook finds it again. No secret is rendered into it.
type Debt struct {
	// Play is the play's name or pattern as written, and a count if an earlier play has the same.
	Play, Handler string `mask:"never"`
}

// HostStats is one line of the recap.
type HostStats struct {
	Host                                                        string `mask:"never"`
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

func (*PlaybookStart) isEvent()    {}
func (*PlayStart) isEvent()        {}
func (*NoHostsMatched) isEvent()   {}
func (*NoHostsRemaining) isEvent() {}
func (*PrePhaseStart) isEvent()    {}
func (*PrePhaseEnd) isEvent()      {}
func (*LockWait) isEvent()         {}
func (*LockHeld) isEvent()         {}
func (*TaskStart) isEvent()        {}
func (*HostStart) isEvent()        {}
func (*Acting) isEvent()           {}
func (*Result) isEvent()           {}
func (*Retry) isEvent()            {}
func (*Progress) isEvent()         {}
func (*Async) isEvent()            {}
func (*Output) isEvent()           {}
func (*Included) isEvent()         {}
func (*Notified) isEvent()         {}
func (*HandlerDone) isEvent()      {}
func (*HostStopped) isEvent()      {}
func (*HostDone) isEvent()         {}
func (*Interrupted) isEvent()      {}
func (*Message) isEvent()          {}
func (*Notice) isEvent()           {}
func (*Warning) isEvent()          {}
func (*Error) isEvent()            {}
func (*Stats) isEvent()            {}
