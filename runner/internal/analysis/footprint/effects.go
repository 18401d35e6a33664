package footprint

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Effects are what the tasks so far, over any number of plays, are likely to have done to the run's variables and to the
// controller's files. A Step allows for all that is possible. Effects count only what a task's text points to, since
// otherwise one command on the controller would explain every missing file. The zero value is ready for use.
type Effects struct {
	variables map[string]bool
	// anyVariable is set once a task has set variables whose names are not known.
	anyVariable bool
	// arguments holds the text of each task that may change the controller.
	arguments []string
	installed bool
}

// Record adds a task that runs at a location. The caller reads its file of variables, if it has one, and tells of those.
func (e *Effects) Record(task *playbook.Task, at Location) {
	sets := namedSets(task)
	e.SetVariables(sets.Variables...)
	if name, plain := argument(task, modspec.VariableName).(string); plain {
		e.SetVariables(name)
	}
	e.anyVariable = e.anyVariable || sets.Anything
	if delegate := task.Setting(playbook.DelegateTo); delegate == "localhost" || delegate == "127.0.0.1" {
		at = OnController // even over ssh, it has the controller's files
	}
	// Even a push may leave a file here, such as rsync's log, and a file that is wrongly called missing fails the check.
	if !changesController(task, at) && !task.Module.Spec.Has(modspec.ChangesController) {
		return
	}
	text := Text(task.Args)
	if task.Loop != nil {
		text += Text(task.Loop.Items)
	}
	e.arguments = append(e.arguments, text)
	e.installed = e.installed || mayBringFolders(task, text)
}

func mayBringFolders(task *playbook.Task, text string) bool {
	spec := task.Module.Spec
	switch {
	case spec.Has(modspec.Installs|modspec.Unpacks) || spec.ParamsFor(modspec.Script) != nil:
		return true
	case !spec.Has(modspec.RunsCommand):
		return false
	}
	line := interpolation().ReplaceAllString(Text(argument(task, modspec.Command, modspec.Argv)), gap)
	return strings.Contains(text, "galaxy") || strings.Contains(text, "git ") || isInstall(line)
}

// SetVariables records that a task sets variables.
func (e *Effects) SetVariables(names ...string) {
	if e.variables == nil {
		e.variables = map[string]bool{}
	}
	for _, name := range names {
		e.variables[name] = true
	}
}

// SetUnknownVariables records that a task sets variables whose names are not known.
func (e *Effects) SetUnknownVariables() { e.anyVariable = true }

// MaySet reports whether any of the variables may have another value by now.
func (e *Effects) MaySet(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return e.anyVariable || e.variables[name] })
}

// MayInstall reports whether a task may have brought roles, collections or whole folders.
func (e *Effects) MayInstall() bool { return e.installed }

// MayMake reports whether a file that is missing may be there by now.
func (e *Effects) MayMake(name string) bool {
	base := filepath.Base(name)
	return len(e.arguments) > 0 && IsOutside(name) || e.installed && strings.Contains(name, "/") ||
		slices.ContainsFunc(e.arguments, func(text string) bool { return strings.Contains(text, base) })
}

// IsOutside reports whether a file's name leads out of the folders that are searched.
func IsOutside(name string) bool {
	return filepath.IsAbs(name) || strings.HasPrefix(name, "~") || strings.HasPrefix(name, "../")
}
