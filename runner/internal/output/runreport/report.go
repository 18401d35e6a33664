// Package runreport arranges the lines of a run's record for a reader: what failed and why, who did what, and what took the time.
package runreport

import (
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/record"
)

// Mark is how a host fared at a task. A worse one is greater.
type Mark uint8

// The marks.
const (
	NotRun Mark = iota
	Skipped
	OK
	Changed
	// Tolerated is a failure that was ignored or rescued.
	Tolerated
	// Unknown is a task that the host may have begun, in a record that does not say.
	Unknown
	Running
	// CutOff is a task that the host had begun when the run was interrupted, or crashed.
	CutOff
	Failed
	Unreachable
)

func (m Mark) String() string {
	return [...]string{"not run", "skipped", "ok", "changed", "ignored or rescued", "may have been cut off", "running", "cut off", "failed", "unreachable"}[m]
}

// Span is a stretch of the run, in seconds from its start.
type Span struct{ Start, End float64 }

// Length is in seconds.
func (s Span) Length() float64 { return s.End - s.Start }

// Task is a task of one play, over all its batches and all the times that it was included.
type Task struct {
	// Index is its place in Report.Tasks, and in each host's marks.
	Index int
	// Name holds for all its hosts. It is as written, unless they are known to render it alike.
	Name, Path string
	written    string
	Line       int
	PrePhase   bool
	Span
	// Total is the time of all hosts together; Longest is that of the slowest one.
	Total, Longest float64
	Slowest        string
	Results        int
}

// Host is one host's way through the run.
type Host struct {
	Name string
	// Marks has one for each task, but may end early.
	Marks []Mark
	Worst Mark
	// Busy is the time that its tasks took, and Steps those of them that took any.
	Busy  float64
	Steps []Step
}

// Step is one host at one task.
type Step struct {
	Span
	Task *Task
	Mark Mark
}

// The kinds of phase.
const (
	LockWait = "lock"
	PrePhase = "pre-phase"
	FanOut   = "fan-out"
)

// Phase is a part of a play.
type Phase struct {
	Span
	Kind string
}

// Play is a play, over all its batches.
type Play struct {
	Name, Strategy string
	Phases         []Phase
	number         int
}

// Group is the hosts that have one text in common, to the letter: a diff, a warning, or the reason for a stop.
type Group struct {
	// Task is nil for what belongs to no task.
	Task  *Task
	Text  string
	Hosts []string
}

// Report is a whole run.
type Report struct {
	*record.Summary
	Plays []*Play
	Tasks []*Task
	// Machines has every host that the run set out with.
	Machines []*Host
	// Failures stopped their hosts; Tolerated ones did not.
	Failures, Tolerated []*Failure
	Resources           []*grouping.ResourceGroup
	// Unended are the tasks that hosts began and did not come through, with the mark as their text.
	// Stops are hosts that something other than a failure of their own stopped.
	Unended, Stops, Diffs []*Group
	// Untouched hosts began no task, and the record has no reason for it.
	Untouched []string
	// Warnings have hosts if they are a host's own. Their text may then have placeholders.
	Warnings []*Group
	Errors   []string
	// Lost says what the record had no room for.
	Lost []*Group
}
