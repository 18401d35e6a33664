package lint

import (
	"slices"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// walker goes through one play.
type walker struct {
	*Checker
	play  *vars.Play
	batch *footprint.Batch

	handlers []*playbook.Task
	notified []notification
	// entered holds the includes that were followed, and files those that a task has come from.
	entered, files map[string]bool
	// guesses follow the includes whose names are not known. They come last, to leave out the files that were seen by then.
	guesses []func()
	// missedRole is set once a role could not be followed.
	missedRole bool
}

// heading checks what a play has besides its tasks.
func (w *walker) heading() {
	play := w.play.Play
	templar := w.vars.Templates.For(nil, []string{play.Dir})
	w.expressions(templar, value.NewList(play.VarsFiles...), reach{})
	w.layers(templar, play.Vars, w.vars.Extra)
	w.layers(templar, play.Prompts...)
	for _, host := range w.batch.Hosts {
		layers, err := w.vars.Inventory.Layers(w.vars.Inventory.Host(host.Name), []string{play.Dir})
		w.report(reach{}, play.Pos, err)
		w.layers(templar, layers...)
	}
	naming := &playbook.Task{Context: play.Context, Pos: play.Pos}
	for _, entry := range play.VarsFiles {
		w.varsFile(naming, value.Listify(entry), play.Pos, reach{})
	}
}

func (w *walker) block(block *playbook.Block, at reach) {
	for i, section := range block.Sections() {
		inner := at
		isBody, isRescue := i == 0, i == 1
		inner.conditional = at.conditional || isRescue
		inner.rescued = at.rescued || isBody && block.Rescue != nil
		for _, node := range section {
			switch node := node.(type) {
			case *playbook.Block:
				w.block(node, inner)
			case *playbook.Task:
				w.task(node, inner)
			}
		}
	}
}

func (w *walker) task(task *playbook.Task, at reach) {
	if task.Implicit {
		return
	}
	w.files[task.Pos.File] = true
	at.conditional = at.conditional || task.When != nil || task.Loop != nil || slices.Contains(task.Tags, "never")
	templar := w.templar(task)
	w.taskExpressions(task, templar, at)
	w.keywords(task, at)
	if task.Includes() {
		w.include(task, at)
	} else if task.Kind == playbook.RunsModule {
		w.module(task, at)
		w.noteNotify(task, at)
	}
	w.effects.Record(task, w.batch.LocationOf(task))
}

// templar finds files and plugins as the task would. It has no variables.
func (w *walker) templar(task *playbook.Task) *template.Templar {
	templar := w.vars.Templates.For(nil, task.SearchPath(w.play.Dir)).WithCollections(task.Collections)
	if task.Role == nil {
		return templar
	}
	return templar.With(value.NewMap("role_path", task.Role.Path)) // a lookup searches more folders in a role
}

// scopes returns the task's variables for each host, or those of no host if the play has none.
func (w *walker) scopes(task *playbook.Task) []*vars.Scope {
	hosts := w.batch.Hosts
	if hosts == nil {
		hosts = []*vars.Host{nil}
	}
	var scopes []*vars.Scope
	for _, host := range hosts {
		scope, err := w.play.TaskScope(host, task)
		w.report(reach{}, diag.Pos{}, err)
		if err == nil {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
