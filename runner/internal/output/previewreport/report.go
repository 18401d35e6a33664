// Package previewreport gathers the masked events of a preview into what a reviewer reads, and writes that as text.
package previewreport

import "hoist/runner/internal/base/event"

// Report is what a preview foresaw.
type Report struct {
	Playbooks []string
	// Fault is what ended the preview early, or "".
	Fault string
	// Entries are in the order in which they were run.
	Entries []*Entry
	// Tasks are in the order of their plays.
	Tasks []*Task
	// Causes are the steps that could not be foreseen, in the order in which they were first blamed.
	Causes  []*Cause
	Summary Summary
}

// Play is one play, with all its batches.
type Play struct{ Name string }

// Task is one place in a play, with the hosts that came to it.
type Task struct {
	Play *Play
	// Title is as it was written, if the hosts rendered it differently.
	Title        string
	Role, Action string
	File         string
	Line         int
	Handler      bool
	// Groups tell apart the hosts that fared differently, the largest first.
	Groups []*Group
}

// Place is where the task is written.
func (t *Task) Place() string { return place(t.File, t.Line) }

// Entry is one task on one host.
type Entry struct {
	Host string
	// Title is the task's name for this host.
	Title string
	Task  *Task
	Forecast
	// BlamedHost is the host of the step that Cause names.
	BlamedHost string

	step  int
	blame *blame
}

// Forecast is all that the hosts of a group have in common. It is comparable.
type Forecast struct {
	*Outcome
	Certainty event.Certainty
	// Cause is nil for a result that is certain.
	Cause *Cause

	// blamesItself tells a step that cannot be followed from one that depends on such a step.
	blamesItself bool
}

// Group is the hosts for which a task has one forecast.
type Group struct {
	Forecast
	Hosts []string
}

// Cause is a step that the preview could not follow.
type Cause struct {
	// Number counts from 1.
	Number int
	Title  string
	File   string
	Line   int
	// Reason completes the sentence "This task ...".
	Reason string
	// Hosts are those on which the step was blamed.
	Hosts []string
	// Assumed and Unknown count the results that blame it, its own among them.
	Assumed, Unknown int
}

// Place is where the step is written.
func (c *Cause) Place() string { return place(c.File, c.Line) }

// Status is how a task would end.
type Status string

// The statuses. A host that cannot be reached has failed.
const (
	OK      Status = "ok"
	Changed Status = "changed"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// Verdict is the word for a forecast: its status, unless that is only a guess.
func (f Forecast) Verdict() string {
	switch {
	case f.Unreachable:
		return "unreachable"
	case f.Certainty == event.Unknown && f.Status != Failed:
		return "unknown"
	}
	return string(f.Status)
}

// Notable reports whether a reviewer has to see the forecast.
func (f Forecast) Notable() bool {
	isQuiet := f.Status == OK || f.Status == Skipped
	return !isQuiet || f.Certainty == event.Unknown || f.Ran || f.Message != "" || f.altersHost()
}

// Remarks are what a reviewer must know beside the verdict.
func (f Forecast) Remarks() []string {
	var remarks []string
	if f.Delegate != "" {
		remarks = append(remarks, "delegated to "+f.Delegate)
	}
	if f.Ignored {
		remarks = append(remarks, "ignored")
	}
	if f.Rescued {
		remarks = append(remarks, "rescued")
	}
	if f.Ran {
		remarks = append(remarks, "really ran")
	}
	if f.Verdict() != f.Certainty.String() && f.Certainty != event.Certain {
		remarks = append(remarks, f.Certainty.String())
	}
	return remarks
}
