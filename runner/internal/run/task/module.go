package task

import (
	"fmt"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/action"
)

// Runnable is a module of the user's that knows how to run itself.
type Runnable interface {
	playbook.ForeignModule
	Run(*action.Context) (*action.Outcome, error)
}

// module returns the task's module, whose name may be a template.
func (it *item) module() (playbook.Module, error) {
	module, name := it.task.Module, it.task.ActionName()
	if _, templated := it.task.Action.(*value.Template); templated {
		rendered, err := it.templar.Resolve(it.task.Action)
		if err != nil {
			return module, err
		}
		name = value.Str(rendered)
	}
	if module.FullName() == "" { // an earlier task may have installed it by now
		var err error
		module, err = it.runner.Loader.FindModule(name, it.task.Context, it.job.Play.Dir, it.task.Pos)
		if err != nil {
			return module, err
		}
	}
	if module.FullName() == "" {
		return module, playbook.MissingModule(name, it.task.Pos)
	}
	if playbook.IsStructural(name) {
		return module, fmt.Errorf("%s cannot be named by a template", name)
	}
	return module, nil
}

// foreignAction is action.Context.Foreign.
func (it *item) foreignAction(name string) (action.Action, error) {
	finder := it.runner.Loader.Modules
	if finder == nil {
		return nil, nil
	}
	module, err := finder.Find(name, it.task.Context)
	runnable, found := module.Foreign.(Runnable)
	if !found {
		return nil, err
	}
	return func(c *action.Context) (*action.Outcome, error) {
		c.Module, c.Spec = runnable.FullName(), nil
		return runnable.Run(c)
	}, err
}
