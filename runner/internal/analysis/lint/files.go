package lint

import (
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// sources checks the controller's files that a native module reads.
func (w *walker) sources(task *playbook.Task, at place) {
	args := task.Args
	switch task.Module.Spec.Name {
	case "template":
		options, known := fileOptions(task)
		w.eachFile(task, args.At("src"), "templates", args.PosOf("src"), at, func(path string, at place) {
			if known {
				w.templateFile(w.templar(task), path, options, at)
			}
		})
	case "copy", "unarchive":
		if isOff(args.At("remote_src")) && args.At("copy") == nil && task.ArgSets == nil && task.ModuleDefaults == nil {
			w.eachFile(task, args.At("src"), "files", args.PosOf("src"), at, nil)
		}
	case "script":
		line, _ := either(args, modspec.RawParams, "cmd").(string)
		if words, _ := shell.Split(line); len(words) > 0 {
			w.eachFile(task, words[0], "files", args.Pos, at, nil)
		}
	case "include_vars":
		file := either(args, modspec.RawParams, "file")
		w.varsFile(task, []any{file}, args.PosOf("file"), at)
		w.effects.variables[value.Str(args.At("name"))] = true
		w.effects.anyVariable = w.effects.anyVariable || file == nil || !w.render(task, file).sure
	}
}

func either(args *value.Map, first, second string) any {
	if args.Has(first) {
		return args.At(first)
	}
	return args.At(second)
}

func isOff(v any) bool {
	on, plain := value.ParseBool(v)
	return v == nil || plain && !on
}

// fileOptions returns the delimiters that a template task sets, if they are plain.
func fileOptions(task *playbook.Task) (options template.FileOptions, known bool) {
	known = task.ArgSets == nil
	for name, into := range map[string]*string{
		"block_start_string": &options.BlockStart, "block_end_string": &options.BlockEnd,
		"variable_start_string": &options.VariableStart, "variable_end_string": &options.VariableEnd,
		"comment_start_string": &options.CommentStart, "comment_end_string": &options.CommentEnd,
	} {
		text, plain := task.Args.At(name).(string)
		*into, known = text, known && (plain || !task.Args.Has(name))
		for _, defaults := range task.ModuleDefaults {
			known = known && !strings.Contains(value.Repr(defaults), name)
		}
	}
	return options, known
}

// eachFile reports a name that no file has, and visits the files that it may mean. visit may be nil.
func (w *walker) eachFile(task *playbook.Task, name any, subfolder string, pos diag.Pos, at place, visit func(path string, at place)) {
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
func (n names) certain(task *playbook.Task, name any, at place) bool {
	return !value.HasMarkers(written(name)) || n.sure && task.When == nil && !at.gated
}

// tolerated doubts a fault that the task is written to survive.
func tolerated(task *playbook.Task, at place) place {
	if !isOff(task.Setting(playbook.IgnoreErrors)) || task.FailedWhen != nil || at.rescued {
		return at.doubting("the task is allowed to fail")
	}
	return at
}

func (c *Checker) missing(name string, pos diag.Pos, err error, at place) {
	if c.effects.mayMake(name) {
		at = at.doubting("an earlier task may make it")
	} else if isOutside(name) {
		at = at.ifConditional()
	}
	c.report(at, pos, err)
}

func (c *Checker) templateFile(templar *template.Templar, path string, options template.FileOptions, at place) {
	type visit struct {
		path string
		at   place
	}
	if c.seen[path] = true; !c.seen[visit{path, at}] {
		c.seen[visit{path, at}] = true
		c.judge(templar, templar.AnalyzeFile(path, options), at)
	}
}

// varsFile checks a file of variables, of which one alternative must exist.
func (w *walker) varsFile(task *playbook.Task, alternatives []any, pos diag.Pos, at place) {
	read := func(path string, at place) {
		w.seen[path] = true
		data, err := w.vars.Files.LoadFile(path)
		w.report(at, diag.Pos{File: path}, err)
		layer, _ := data.(*value.Map)
		w.layers(w.templar(task), layer)
		for name := range layer.Fields() {
			w.effects.variables[name] = w.effects.variables[name] || task.Action != nil // vars_files are in every scope already
		}
	}
	if len(alternatives) == 1 {
		w.eachFile(task, alternatives[0], "vars", pos, at, read)
		return
	}
	for _, name := range alternatives {
		for _, v := range w.render(task, name).values {
			if path, err := w.templar(task).FindFile("vars", value.Str(v)); err == nil {
				read(path, at)
			}
		}
	}
}
