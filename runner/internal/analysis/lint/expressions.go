package lint

import (
	"slices"
	"strings"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

func (w *walker) taskExpressions(task *playbook.Task, templar *template.Templar, at reach) {
	if loop := task.Loop; loop != nil && loop.Lookup != "" {
		w.plugin(templar, template.Use{Kind: template.LookupPlugin, Name: loop.Lookup, Pos: func() diag.Pos { return loop.Pos }}, at)
	}
	conditions, values := &value.List{}, &value.List{}
	for _, expression := range footprint.Expressions(task) {
		switch expression.Form {
		case footprint.Bare:
			conditions.Items = append(conditions.Items, expression.Value)
			conditions.Positions = append(conditions.Positions, expression.Pos)
		case footprint.Rendered:
			values.Items = append(values.Items, expression.Value)
		case footprint.PartlyRendered: // a fault in its prose is none
		}
	}
	w.judge(templar, w.vars.Templates.Analyze(conditions, true), at)
	w.expressions(templar, values, at)
	w.expressions(templar, task.Name, at.doubting("the name is then shown as it is written"))
	w.layers(templar, slices.Concat(task.Vars, task.Params)...)
	if role := task.Role; role != nil {
		w.layers(templar, slices.Concat(role.Inside.Defaults, role.Inside.Vars, role.Inside.Params)...)
	}
}

func (c *Checker) expressions(templar *template.Templar, v any, at reach) {
	c.judge(templar, c.vars.Templates.Analyze(v, false), at)
}

func (c *Checker) judge(templar *template.Templar, analysis template.Analysis, at reach) {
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
				at := reach{conditional: true}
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

func (c *Checker) plugin(templar *template.Templar, use template.Use, at reach) {
	installing := c.effects.MayInstall()
	c.later = append(c.later, func() {
		if installing && strings.Contains(use.Name, ".") {
			at = at.doubting(mayBeInstalled)
		}
		c.judgePlugin(templar, use, at)
	})
}

func (c *Checker) judgePlugin(templar *template.Templar, use template.Use, at reach) {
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

func inCollection(name string) bool { return strings.Contains(name, ".") && fqcn.Short(name) == name }

// lookedUp follows a lookup of a template or a file that has a plain name.
func (c *Checker) lookedUp(templar *template.Templar, use template.Use, at reach) {
	folder := footprint.LookupFolder(use)
	if folder == "" {
		return
	}
	path, err := templar.FindForLookup(folder, use.File)
	at.conditional = at.conditional || use.Guarded
	if err != nil {
		c.missing(use.File, use.Pos(), err, at)
	} else if folder == footprint.TemplatesFolder {
		c.templateFile(templar, path, template.FileOptions{}, at)
	}
}
