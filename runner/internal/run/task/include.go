package task

import (
	"fmt"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// Include is a file or a role that a task asks for.
type Include struct {
	playbook.Target
	Label any
	// Position tells equal items apart where the included tasks can, through ansible_loop.
	Position string
}

func (it *item) includeTarget() (*playbook.Target, error) {
	args, err := it.arguments(it.task.Module)
	if err != nil {
		return nil, err
	}
	key := "file"
	if it.task.Kind == playbook.IncludesRole {
		key = "name"
	}
	if !value.Truthy(args.At(key)) {
		return nil, fmt.Errorf("%s was given no %s", it.task.ActionName(), key)
	}
	return &playbook.Target{Args: args, Vars: it.loopVars}, nil
}

// askToInclude makes r the result of an include. It is for the caller of Run to load the target.
func (r *Result) askToInclude(target playbook.Target) {
	options := target.Args.Clone()
	r.Style = event.Silent
	r.Data = value.NewMap("changed", false, "include_args", options)
	if file, ok := options.Delete("file"); ok {
		r.Data.Set("include", file)
	}
	r.Includes = []Include{{Target: target}}
}
