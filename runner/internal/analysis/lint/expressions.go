package lint

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

func (w *walker) taskExpressions(task *playbook.Task, templar *template.Templar, at place) {
	values := slices.Concat(task.ArgSets, task.Environment, []any{task.Action, task.Retries, task.Delay, task.Async, task.Poll})
	tests := slices.Concat(task.When, task.ChangedWhen, task.FailedWhen, task.Until)
	for _, setting := range task.AllSettings() {
		values = append(values, setting.Value)
	}
	for _, defaults := range task.ModuleDefaults {
		values = append(values, defaults)
	}
	if loop := task.Loop; loop != nil {
		values, tests = append(values, loop.Items, loop.Label, loop.Pause), append(tests, loop.BreakWhen...)
		if loop.Lookup != "" {
			w.plugin(templar, template.Use{Kind: template.LookupPlugin, Name: loop.Lookup, Pos: func() diag.Pos { return loop.Pos }}, at)
		}
	}
	for name, v := range task.Args.Fields() {
		if name == "argument_spec" { // it is never rendered, and its descriptions may show templates
			continue
		} else if !takesExpression(task, name) {
			values = append(values, v, value.Trust(name, task.Args.PosOf(name)))
		} else if list, isList := v.(*value.List); isList {
			w.judge(templar, w.vars.Templates.Analyze(list, true), at)
		} else {
			tests = append(tests, playbook.Condition{Test: v, Pos: task.Args.PosOf(name)})
		}
	}
	conditions := &value.List{}
	for _, test := range tests {
		conditions.Items, conditions.Positions = append(conditions.Items, test.Test), append(conditions.Positions, test.Pos)
	}
	w.judge(templar, w.vars.Templates.Analyze(conditions, true), at)
	w.expressions(templar, value.NewList(values...), at)
	w.expressions(templar, task.Name, at.doubting("the name is then shown as it is written"))
	w.layers(templar, slices.Concat(task.Vars, task.Params)...)
	if role := task.Role; role != nil {
		w.layers(templar, slices.Concat(role.Inside.Defaults, role.Inside.Vars, role.Inside.Params)...)
	}
}

func takesExpression(task *playbook.Task, name string) bool {
	spec := task.Module.Spec
	return spec != nil && task.Module.Foreign == nil && (spec.Name == "assert" && name == "that" || spec.Name == "debug" && name == "var")
}

func (c *Checker) expressions(templar *template.Templar, v any, at place) {
	c.judge(templar, c.vars.Templates.Analyze(v, false), at)
}

func (c *Checker) judge(templar *template.Templar, analysis template.Analysis, at place) {
	for _, name := range analysis.Variables {
		c.read[name] = true
	}
	for _, err := range analysis.Errors {
		c.report(at, diag.Pos{}, err)
	}
	for _, use := range analysis.Uses {
		c.plugin(templar, use, at)
		if use.File != "" && !value.HasMarkers(use.File) {
			c.lookedUp(templar, use, at)
		}
	}
}

// layers checks variables. Each is rendered only if something reads it, which is known at the end.
func (c *Checker) layers(templar *template.Templar, layers ...*value.Map) {
	for _, layer := range layers {
		if c.seen[layer] {
			continue
		}
		c.seen[layer] = true
		for name, v := range layer.Fields() {
			analysis := c.vars.Templates.Analyze(v, false)
			for _, read := range analysis.Variables {
				c.read[read] = true
			}
			if analysis.Errors == nil && analysis.Uses == nil {
				continue
			}
			c.later = append(c.later, func() {
				at := place{conditional: true}
				if !c.read[name] {
					at.doubt = "nothing seems to read " + name
				}
				for _, err := range analysis.Errors {
					c.report(at, diag.Pos{}, err)
				}
				for _, use := range analysis.Uses {
					c.judgePlugin(templar, use, at)
				}
			})
		}
	}
}

func (c *Checker) plugin(templar *template.Templar, use template.Use, at place) {
	installing := c.effects.installs
	c.later = append(c.later, func() {
		if installing && strings.Contains(use.Name, ".") {
			at = at.doubting(mayBeInstalled)
		}
		c.judgePlugin(templar, use, at)
	})
}

func (c *Checker) judgePlugin(templar *template.Templar, use template.Use, at place) {
	foreign, err := templar.Check(use.Kind, use.Name)
	if foreign {
		c.python[PythonUse{Pos: use.Pos(), Kind: string(use.Kind), Name: use.Name}] = true
	}
	if err == nil {
		return
	}
	at.conditional = at.conditional || use.Guarded
	// Many collections' lookups, unlike their filters, are known by short names.
	if inCollection(use.Name) || use.Kind == template.LookupPlugin && diag.HintOf(err) == "" {
		at = at.ifConditional()
	}
	c.report(at, use.Pos(), err)
}

func inCollection(name string) bool {
	return strings.Contains(name, ".") && !strings.HasPrefix(name, "ansible.builtin.") && !strings.HasPrefix(name, "ansible.legacy.")
}

// lookedUp follows a lookup of a template or a file that has a plain name.
func (c *Checker) lookedUp(templar *template.Templar, use template.Use, at place) {
	folder := map[string]string{"file": "files", "template": "templates"}[strings.TrimPrefix(use.Name, "ansible.builtin.")]
	if folder == "" {
		return
	}
	path, err := templar.FindForLookup(folder, use.File)
	if at.conditional = at.conditional || use.Guarded; err != nil {
		c.missing(use.File, use.Pos(), err, at)
	} else if folder == "templates" {
		c.templateFile(templar, path, template.FileOptions{}, at)
	}
}
