package playbook

import (
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// Kind is what running a task does.
type Kind int

// The kinds. Imports are gone once a playbook is loaded.
const (
	RunsModule Kind = iota
	Meta
	IncludesTasks
	IncludesRole
)

// Task is one task or handler. Its values are as written, and may be templates.
type Task struct {
	// Context holds the task's own keywords over those that it inherits.
	*Context
	Pos  diag.Pos
	Kind Kind
	Name any
	// Action is the module's name as written. If it is a *value.Template, Module is not known until the task runs.
	Action any
	Module Module
	Args   *value.Map
	// ArgSets are templates that each give a mapping of arguments, beneath Args.
	ArgSets []any

	Register                       string
	ChangedWhen, FailedWhen, Until []Condition
	Retries, Delay, Async, Poll    any
	Loop                           *Loop
	Listen                         []string
	// Implicit tasks are those that hoist adds and does not show. Gathers marks a play's own gathering of facts.
	Implicit, Gathers bool

	// outer is an include's surroundings, and applied the keywords that it hands to the tasks that it brings.
	outer   *Context
	applied *value.Map
}

// Condition is one expression of `when` or its like.
type Condition struct {
	Test any
	Pos  diag.Pos
}

// Loop is `loop` or `with_*`, and `loop_control`.
type Loop struct {
	// Lookup is the name after `with_`, or "".
	Lookup string
	Items  any
	Pos    diag.Pos

	Var, IndexVar, Label, Pause, Extended, AllItems any
	BreakWhen                                       []Condition
}

// ActionName is the action's text, as written.
func (t *Task) ActionName() string { return value.Str(t.Action) }

// MetaAction is what a Meta task does, unrendered.
func (t *Task) MetaAction() string {
	if t.Kind != Meta {
		return ""
	}
	return value.Str(t.Args.At(modspec.RawParams))
}

// Includes reports whether the task brings other tasks when it runs.
func (t *Task) Includes() bool { return t.Kind == IncludesTasks || t.Kind == IncludesRole }

// ShownName is the task's name, unrendered, or what stands for it.
func (t *Task) ShownName() string {
	switch {
	case value.Truthy(t.Name):
		return value.Str(t.Name)
	case t.Kind == IncludesRole:
		return t.ActionName() + " : " + value.Str(t.Args.At("name"))
	}
	return t.ActionName()
}

// ShownRole is the name that goes before the task's, or "".
func (t *Task) ShownRole() string {
	if t.Role == nil || t.Kind == IncludesRole {
		return ""
	}
	return t.Role.FullName()
}

// Title is ShownName behind ShownRole.
func (t *Task) Title() string {
	if role := t.ShownRole(); role != "" {
		return role + " : " + t.ShownName()
	}
	return t.ShownName()
}

// SearchPath lists the folders that the task's relative files are looked for in, nearest first.
// The last is always the playbook's, even if that is a role's folder too.
func (t *Task) SearchPath(playDir string) []string {
	var folders []string
	for role := t.Role; role != nil; role = role.Parent {
		folders = append(folders, role.Path)
	}
	if own := filepath.Dir(t.Pos.File); filepath.IsAbs(own) && !slices.Contains(folders, own) {
		folders = append(folders, own)
	}
	return slices.Compact(append(folders, playDir))
}
