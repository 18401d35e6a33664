package lint

import (
	"errors"
	"fmt"
	"io/fs"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

func (w *walker) include(task *playbook.Task, at reach) {
	found := w.render(task, task.Args)
	inner := at
	inner.gated = at.gated || task.When != nil
	for i, v := range found.values {
		args, _ := v.(*value.Map)
		err := w.enter(task, playbook.Target{Args: args, Vars: found.items[i]}, inner)
		if !errors.Is(err, fs.ErrNotExist) {
			w.loadFault(diag.At(task.Pos, err), at)
		} else if found.certain(task, task.Args, at) {
			w.missingInclude(task, args, err, tolerated(task, at))
		} else {
			w.missedRole = w.missedRole || task.Kind == playbook.IncludesRole
		}
	}
	if found.sure {
		return
	}
	if task.Kind == playbook.IncludesRole {
		w.missedRole = true
		return
	}
	w.guesses = append(w.guesses, func() {
		for _, file := range w.guess(task, task.Args.At("file"), "tasks", inner) {
			file.at.gated = true
			if !w.files[file.path] {
				w.files[file.path] = true
				err := w.enter(task, playbook.Target{Args: value.NewMap("file", file.path)}, file.at)
				w.loadFault(diag.At(task.Pos, err), file.at)
			}
		}
	})
}

func (w *walker) missingInclude(task *playbook.Task, args *value.Map, err error, at reach) {
	if task.Kind == playbook.IncludesTasks {
		w.missing(value.Str(args.At("file")), task.Pos, err, at)
		return
	}
	if w.effects.MayInstall() || w.effects.MayMake(value.Str(args.At("name"))) {
		at = at.doubting(mayBeInstalled)
	} else if diag.KindOf(err) != diag.Syntax && diag.HintOf(err) == "" { // the role itself, which may be an optional one
		at = at.ifConditional()
	}
	w.missedRole = w.missedRole || at.doubt != ""
	w.report(at, task.Pos, err)
}

// enter goes through what an include brings, unless it has brought the same before.
func (w *walker) enter(task *playbook.Task, target playbook.Target, at reach) error {
	key := fmt.Sprint(task.Pos, value.Repr(target.Args), at)
	if w.entered[key] {
		return nil
	}
	w.entered[key], w.at = true, at
	inclusion, err := w.loader.Expand(w.play.Play, task, target, w.play.Render)
	if err != nil {
		return err
	}
	w.play.AddRoles(inclusion.Roles)
	w.block(inclusion.Block, at)
	w.addHandlers(inclusion.Handlers, at)
	return nil
}

// loadFault takes what kept an entry from loading, which may be nil.
func (c *Checker) loadFault(err error, at reach) {
	if errors.Is(err, fs.ErrNotExist) && c.effects.MayInstall() {
		at = at.doubting(mayBeInstalled)
	} else if template.IsUndefined(err) && at.conditional {
		at = at.doubting("a loop around it may set the variable")
	}
	c.report(at, diag.Pos{}, err)
}
