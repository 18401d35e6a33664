package lint

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

const mayBeInstalled = "an earlier task may install it"

// effects are what the tasks so far may have done to the run's variables and to the controller's files.
type effects struct {
	variables map[string]bool
	// anyVariable is set once a task has set variables whose names are not known.
	anyVariable bool
	// writes holds the arguments of the tasks that change the controller.
	writes []string
	// installs is set once one of them may have brought roles, collections or whole folders.
	installs bool
}

func (e *effects) record(task *playbook.Task, onController bool) {
	spec := task.Module.Spec
	e.variables[task.Register] = true
	if spec != nil && spec.Name == "set_fact" {
		for name := range task.Args.Fields() {
			e.variables[name], e.anyVariable = true, e.anyVariable || value.HasMarkers(name)
		}
	}
	if task.Kind != playbook.RunsModule || spec.Has(modspec.ReadsOnly|modspec.Waits|modspec.NoConnection) ||
		!onController && !spec.Has(modspec.ChangesController) {
		return
	}
	text := written(task.Args)
	if task.Loop != nil {
		text += written(task.Loop.Items)
	}
	e.writes = append(e.writes, text)
	e.installs = e.installs || spec.Has(modspec.Installs) || spec != nil && (spec.Name == "unarchive" || spec.Name == "script") ||
		spec.Has(modspec.RunsCommand) && (strings.Contains(text, "galaxy") || strings.Contains(text, "git "))
}

// written joins the texts of a value, as they are written.
func written(v any) string {
	return strings.Join(texts(v), " ")
}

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

// maySet reports whether any of the variables may have another value by the time that the run is here.
func (e *effects) maySet(names []string) bool {
	return len(names) > 0 && e.anyVariable || slices.ContainsFunc(names, func(name string) bool { return e.variables[name] })
}

// mayMake reports whether a file that is missing may be there by the time that the run is here.
func (e *effects) mayMake(name string) bool {
	base := filepath.Base(name)
	return len(e.writes) > 0 && isOutside(name) || e.installs && strings.Contains(name, "/") ||
		slices.ContainsFunc(e.writes, func(text string) bool { return strings.Contains(text, base) })
}

// isOutside reports whether a name leads out of the folders that are searched.
func isOutside(name string) bool {
	return filepath.IsAbs(name) || strings.HasPrefix(name, "~") || strings.HasPrefix(name, "../")
}
