package event

import (
	"fmt"

	"hoist/runner/internal/base/diag"
)

// Certainty is how far a preview's result can be relied on. A greater one is weaker.
type Certainty int

const (
	// Certain is what the real run does, if nobody else changes the host.
	Certain Certainty = iota
	// Assumed may be altered by a step that the preview could not follow.
	Assumed
	// Unknown is such a step, or reads the result of one, or needs something that only such a step could make.
	Unknown
)

func (c Certainty) String() string {
	return [...]string{Certain: "certain", Assumed: "assumed", Unknown: "unknown"}[c]
}

// Foresight is what a preview adds to a Result. An unknown result's status is no more than a guess.
type Foresight struct {
	// Step numbers a task on a host, from 1. The items of a loop share it.
	Step      int
	Certainty Certainty
	// Cause is nil for a result that is certain.
	Cause *Cause
	// Changes are what the task or item would do. A loop's result has none of its own.
	Changes []Change
	// Things has a number for each of Changes, which is the same for changes to one thing even where its name is masked.
	// The stream fills it in.
	Things []uint64 `mask:"never"`
	// Ran says that the task was really run, as `check_mode: false` asks.
	Ran bool
}

// Cause is the step that is to blame for a result which is not certain. It may be that result's own.
type Cause struct {
	Step int
	Host string `mask:"never"`
	Task *Task
	// Reason completes the sentence "This task ...", as "runs a command" does.
	Reason string
}

// Pos is where the task that is to blame was written.
func (c *Cause) Pos() diag.Pos { return c.Task.Pos }

// Revised says that results which were reported as certain are only assumed, because a step that came to light later may
// come before them in the real run.
type Revised struct {
	Steps []int
	Cause *Cause
}

func (*Revised) isEvent() {}

// Change is one thing on a machine that a task would add, change or remove.
type Change struct {
	Action ChangeAction `mask:"never"`
	// Kind is a noun: file, folder, link, user, group, package, unit and so on.
	Kind string `mask:"never"`
	// Name is a file's absolute path, or the name of anything else.
	Name string
	// Detail is a few words for a reviewer, such as a version, "restart" or "mode 0644 -> 0600". It may be empty.
	Detail string
}

// The kinds of change that the controller acts on.
const (
	PackageKind = "package"
	UserKind    = "user"
)

func (c Change) String() string { return fmt.Sprintf("%s %s %s", c.Action, c.Kind, c.Name) }

// ChangeAction is what happens to a thing.
type ChangeAction string

// The actions.
const (
	Add    ChangeAction = "add"
	Modify ChangeAction = "change"
	Remove ChangeAction = "remove"
)
