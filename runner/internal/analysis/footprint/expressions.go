package footprint

import (
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Form is how a value is evaluated.
type Form int

const (
	// Rendered values are text with templates in it.
	Rendered Form = iota
	// Bare values are expressions with no braces, as conditions are.
	Bare
	// PartlyRendered values also hold prose, which may quote templates.
	PartlyRendered
)

// Expression is one value that a task evaluates.
type Expression struct {
	Value any
	Form  Form
	// Pos is where a Bare value stands. The others know that themselves.
	Pos diag.Pos
	// SeesResult is set if the task's own register is defined in it.
	SeesResult bool
}

// Expressions lists all that running a task evaluates, in its keywords and its arguments.
func Expressions(task *playbook.Task) []Expression {
	var all expressionList
	plainArgs, bareArgs := splitArguments(task)
	all.conditions(task.When, false)
	all.conditions(slices.Concat(task.ChangedWhen, task.FailedWhen, task.Until), true)
	all.rendered(task.ArgSets...)
	all.rendered(task.Environment...)
	all.rendered(task.Action, plainArgs, task.Retries, task.Delay, task.Async, task.Poll)
	for _, setting := range task.AllSettings() {
		all.rendered(setting.Value)
	}
	for _, defaults := range task.ModuleDefaults {
		all.rendered(defaults)
	}
	if loop := task.Loop; loop != nil {
		all.rendered(loop.Items)
		all.conditions(loop.BreakWhen, true)
		all.rendered(loop.Label, loop.Pause)
	}
	for name := range task.Args.Fields() {
		if value.HasMarkers(name) {
			all.rendered(value.Trust(name, task.Args.PosOf(name)))
		}
	}
	return append(all, bareArgs...)
}

// splitArguments takes out the arguments that the module evaluates itself.
func splitArguments(task *playbook.Task) (plain *value.Map, own []Expression) {
	plain = task.Args
	spec := native(task)
	if spec == nil {
		return plain, nil
	}
	form := Bare
	if spec.Has(modspec.ChecksArguments) {
		form = PartlyRendered
	}
	for _, param := range spec.Params() {
		if param.Expression && plain.Has(param.Name) {
			own = append(own, Expression{Value: plain.At(param.Name), Form: form, Pos: plain.PosOf(param.Name)})
			plain = plain.Clone()
			plain.Delete(param.Name)
		}
	}
	return plain, own
}

type expressionList []Expression

func (l *expressionList) rendered(values ...any) {
	for _, v := range values {
		if v != nil {
			*l = append(*l, Expression{Value: v})
		}
	}
}

func (l *expressionList) conditions(tests []playbook.Condition, seesResult bool) {
	for _, test := range tests {
		*l = append(*l, Expression{Value: test.Test, Form: Bare, Pos: test.Pos, SeesResult: seesResult})
	}
}
