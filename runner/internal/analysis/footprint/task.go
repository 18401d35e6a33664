// Package footprint works out, before a task runs, what it reads, sets and changes, and where.
//
// It knows a module only by what its spec declares: its traits, and the uses of its parameters. The functions that take
// a task answer from its text alone. A Step, which is a task at its place in a Batch, also follows the variables.
//
// What cannot be told is part of each answer: Unsure, a Doubt, Reads.Opaque, Sets.Anything or Writes.Anywhere.
package footprint

import (
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// native returns the spec of a task's module, or nil if the module is the user's or is missing.
func native(task *playbook.Task) *modspec.Spec {
	if task.Module.Foreign != nil {
		return nil
	}
	return task.Module.Spec
}

// argument returns what the task itself writes for the first of its parameters that has one of the uses, or nil.
func argument(task *playbook.Task, uses ...modspec.Use) any {
	for _, param := range task.Module.Spec.ParamsFor(uses...) {
		if v := param.In(task.Args); v != nil {
			return v
		}
	}
	return nil
}

// mayBeGiven reports whether a task may get a parameter that it does not write itself.
func mayBeGiven(task *playbook.Task, name string) bool {
	for _, defaults := range task.ModuleDefaults {
		for _, args := range defaults.All() {
			if written, plain := args.(*value.Map); !plain || written.Has(name) {
				return true
			}
		}
	}
	return task.ArgSets != nil
}

// WritesAllArguments reports whether a task gets no argument but those in its own text.
func WritesAllArguments(task *playbook.Task) bool {
	return task.ArgSets == nil && task.ModuleDefaults == nil
}

// ChangesMachine reports whether a task may change the machine that runs it.
func ChangesMachine(task *playbook.Task) bool {
	return task.Kind == playbook.RunsModule && !native(task).Has(modspec.ReadsOnly|modspec.Waits)
}

// changesController reports whether a task that runs at a location may change the controller.
func changesController(task *playbook.Task, at Location) bool {
	module := task.Module
	switch {
	case task.Kind != playbook.RunsModule:
		return false
	case value.HasMarkers(task.ActionName()) || module.Foreign != nil && module.Foreign.HasAction():
		return true
	case at != OnHosts && ChangesMachine(task):
		return true
	case !module.Spec.Has(modspec.ChangesController):
		return false
	}
	spares := module.Spec.SparesController
	return spares == nil || !WritesAllArguments(task) || !spares(task.Args)
}

// ChangesInventory reports whether a task adds hosts or groups.
func ChangesInventory(task *playbook.Task) bool {
	return task.Module.Spec.Has(modspec.ChangesInventory)
}

// ChecksArguments reports whether a task tests the arguments of a role or a play.
func ChecksArguments(task *playbook.Task) bool { return native(task).Has(modspec.ChecksArguments) }

// MayStopPlay reports whether a task is one that stops a play on purpose.
func MayStopPlay(task *playbook.Task) bool {
	action := task.MetaAction()
	return task.Module.Spec.Has(modspec.Guard) || strings.HasPrefix(action, "end_") || value.HasMarkers(action)
}

// Text joins the texts in a value, as they are written.
func Text(v any) string { return strings.Join(texts(v), " ") }

func texts(v any) (all []string) {
	switch v := v.(type) {
	case string:
		return []string{v}
	case *value.Template:
		return []string{v.Text}
	case *value.List:
		for _, item := range v.Items {
			all = append(all, texts(item)...)
		}
	case *value.Map:
		for _, item := range v.All() {
			all = append(all, texts(item)...)
		}
	}
	return all
}
