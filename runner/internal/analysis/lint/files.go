package lint

import (
	"strings"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

// input checks the file of the controller's that a native module reads.
func (w *walker) input(task *playbook.Task, at reach) {
	input := footprint.InputOf(task)
	switch {
	case input == nil:
	case input.Subfolder == footprint.VarsFolder:
		if input.Required {
			w.varsFile(task, []any{input.Name}, input.Pos, at)
		}
		if !input.Required || !w.render(task, input.Name).sure {
			w.effects.SetUnknownVariables()
		}
	case !input.Required:
	case input.Subfolder == footprint.TemplatesFolder:
		options, sure := footprint.Delimiters(task)
		w.eachFile(task, input.Name, input.Subfolder, input.Pos, at, func(path string, at reach) {
			if sure {
				w.templateFile(w.templar(task), path, options, at)
			}
		})
	default:
		w.eachFile(task, input.Name, input.Subfolder, input.Pos, at, nil)
	}
}

func isOff(v any) bool {
	on, plain := value.ParseBool(v)
	return v == nil || plain && !on
}

// eachFile reports a name that no file has, and visits the files that it may mean. visit may be nil.
func (w *walker) eachFile(task *playbook.Task, name any, subfolder string, pos diag.Pos, at reach, visit func(path string, at reach)) {
	if name == nil {
		return
	}
	found := w.render(task, name)
	for _, v := range found.values {
		text := strings.TrimRight(value.Str(v), "\n")
		if path, err := w.templar(task).FindFile(subfolder, text); err == nil && visit != nil && pypath.IsFile(path) {
			visit(path, at)
		} else if err != nil && found.certain(task, name, at) {
			w.missing(text, pos, err, tolerated(task, at))
		}
	}
	if !found.sure && visit != nil {
		w.guesses = append(w.guesses, func() {
			for _, file := range w.guess(task, name, subfolder, at) {
				if !w.seen[file.path] {
					visit(file.path, file.at)
				}
			}
		})
	}
}

// certain reports whether the task will look for each of the names. A condition may be there to rule out a rendered one.
func (n candidates) certain(task *playbook.Task, name any, at reach) bool {
	return !value.HasMarkers(footprint.Text(name)) || n.sure && task.When == nil && !at.gated
}

// tolerated doubts a fault that the task is written to survive.
func tolerated(task *playbook.Task, at reach) reach {
	if !isOff(task.Setting(playbook.IgnoreErrors)) || task.FailedWhen != nil || at.rescued {
		return at.doubting("the task is allowed to fail")
	}
	return at
}

func (c *Checker) missing(name string, pos diag.Pos, err error, at reach) {
	if c.effects.MayMake(name) {
		at = at.doubting("an earlier task may make it")
	} else if footprint.IsOutside(name) {
		at = at.ifConditional()
	}
	c.report(at, pos, err)
}

func (c *Checker) templateFile(templar *template.Templar, path string, options template.FileOptions, at reach) {
	type visit struct {
		path string
		at   reach
	}
	c.seen[path] = true
	if !c.seen[visit{path, at}] {
		c.seen[visit{path, at}] = true
		c.judge(templar, templar.AnalyzeFile(path, options), at)
	}
}

// varsFile checks a file of variables, of which one alternative must exist.
func (w *walker) varsFile(task *playbook.Task, alternatives []any, pos diag.Pos, at reach) {
	read := func(path string, at reach) {
		w.seen[path] = true
		data, err := w.vars.Files.LoadFile(path)
		w.report(at, diag.Pos{File: path}, err)
		layer, _ := data.(*value.Map)
		w.layers(w.templar(task), layer)
		if task.Action != nil { // vars_files are in every scope already
			w.effects.SetVariables(layer.Keys()...)
		}
	}
	if len(alternatives) == 1 {
		w.eachFile(task, alternatives[0], footprint.VarsFolder, pos, at, read)
		return
	}
	for _, name := range alternatives {
		for _, v := range w.render(task, name).values {
			if path, err := w.templar(task).FindFile(footprint.VarsFolder, value.Str(v)); err == nil {
				read(path, at)
			}
		}
	}
}
