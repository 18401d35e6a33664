package reviewed

import (
	"slices"
	"strings"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// IsReserve reports whether a task is one of a rescue or a handler, to which only an earlier task's result leads.
func IsReserve(task *playbook.Task) bool {
	return task.Handler || strings.Contains(task.Route, "/rescue/")
}

// sourceText spells a task with all that it inherits, and without its place.
func sourceText(t *playbook.Task) string {
	written := []any{
		IsReserve(t), t.Title(), t.Action, byName(t.Args), t.ArgSets, t.Environment, t.Register, t.Retries, t.Delay, t.Async, t.Poll,
		tests(t.When), tests(t.ChangedWhen), tests(t.FailedWhen), tests(t.Until),
	}
	for _, setting := range t.AllSettings() {
		written = append(written, string(setting.Keyword), setting.Value)
	}
	for _, defaults := range t.ModuleDefaults {
		written = append(written, defaults)
	}
	if loop := t.Loop; loop != nil {
		written = append(written, loop.Lookup, loop.Items, loop.Var, loop.IndexVar, tests(loop.BreakWhen))
	}
	return spell(written...)
}

// outcomeText spells the keywords that decide what follows a request, and how often it is sent.
func outcomeText(t *playbook.Task) string {
	return spell(t.Register, t.Retries, tests(t.ChangedWhen), tests(t.FailedWhen), tests(t.Until), t.Setting(playbook.IgnoreErrors))
}

func tests(conditions []playbook.Condition) []any {
	var all []any
	for _, condition := range conditions {
		all = append(all, condition.Test)
	}
	return all
}

// readExpressions adds the variables and the files that the task's own text leads to.
func (d *description) readExpressions() {
	if loop := d.Task.Loop; loop != nil && loop.Lookup != "" {
		d.actingLookup = footprint.LookupActs(loop.Lookup)
	}
	for _, expression := range footprint.Expressions(d.Task) {
		d.follow(d.Vars.Templates.Analyze(expression.Value, expression.Form == footprint.Bare))
	}
}

func (d *description) follow(analysis template.Analysis) {
	for _, use := range analysis.Uses {
		if use.Kind == template.LookupPlugin {
			d.actingLookup = d.actingLookup || footprint.LookupActs(use.Name)
			d.readLookupFile(use)
		}
	}
	for _, name := range analysis.Variables {
		d.readVariable(name)
	}
}

// readVariable adds what the project gives a variable, and what a task has set it to from the project's own text.
// What comes from a host or a lookup is left out: that is what the preview could not know.
func (d *description) readVariable(name string) {
	if _, seen := d.names[definitionPart+string(d.key.digest(definitionPart, name))]; seen {
		return
	}
	definitionKey := d.keyFor(definitionPart, name)
	for i, definition := range d.Scope.Definitions(name) {
		var s speller
		switch origin := definition.Origin(); {
		case origin == vars.FromRun, origin == vars.FromTask && i > 0:
		case origin == vars.FromProject:
			s.write(definition.Value)
			if !s.doubted {
				d.set(definitionKey, s.text.String())
			}
			d.follow(d.Vars.Templates.Analyze(definition.Value, false))
			return
		default:
			s.write(definition.Value)
			if i == 0 && !s.doubted && !s.outside && !d.isGuessedItem(name) {
				d.set(d.keyFor(valuePart, name), s.text.String())
			}
			d.follow(d.Vars.Templates.Analyze(definition.Value, false))
		}
	}
}

func (d *description) isGuessedItem(name string) bool {
	return d.GuessedItems && slices.ContainsFunc(d.Task.Params, func(layer *value.Map) bool {
		return layer.Has("ansible_loop_var") && layer.Has(name)
	})
}
