package control

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type assertParams struct {
	That       any  `arg:"that,required,expression" doc:"A condition, or a list of them, that must hold."`
	FailMsg    any  `arg:"fail_msg" alias:"msg" default:"Assertion failed" null:"refused" doc:"What to say when one does not."`
	SuccessMsg any  `arg:"success_msg" default:"All assertions passed" null:"refused" doc:"What to say when all do."`
	Quiet      bool `arg:"quiet" default:"false" doc:"Say nothing when all hold."`
}

type failParams struct {
	Msg any `arg:"msg" default:"Failed as requested from task" doc:"What to say."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "assert", Summary: "Fails unless conditions hold.",
		Traits: onVariables | modspec.Guard | modspec.FilesOnly | modspec.ShowsMessage,
	}, assert)
	action.Define(modspec.Spec{
		Name: "fail", Summary: "Fails with a message.",
		Traits: onVariables | modspec.Guard | modspec.FilesOnly | modspec.ShowsMessage,
	}, fail)
}

func assert(c *action.Context, p *assertParams) (*action.Outcome, error) {
	data := value.NewMap("changed", false, "msg", p.SuccessMsg)
	tests := value.Listify(p.That)
	if _, templated := p.That.(*value.Template); templated {
		// A template may give a list of conditions. Any fault in it shows again when it is tested as one.
		templar := c.Templar.With(nil)
		if list, _ := templar.Resolve(p.That); value.TypeName(list) == "list" {
			tests = nil
			for _, test := range value.Listify(list) {
				tests = append(tests, markedIf(templar.Tainted(), test))
			}
		}
	}
	for _, test := range tests {
		holds, err := c.Templar.Condition(test, c.Args.PosOf("that"))
		if err != nil {
			return nil, err
		}
		if !holds {
			if text, ok := value.Text(test); ok {
				test = text
			}
			data = value.NewMap("failed", true, "evaluated_to", false, "assertion", test, "msg", p.FailMsg)
			break
		}
	}
	outcome := action.NewOutcome(data)
	if !p.Quiet {
		outcome.Style = event.Verbose
	}
	return outcome, nil
}

func fail(_ *action.Context, p *failParams) (*action.Outcome, error) {
	return action.Done(value.NewMap("failed", true, "msg", p.Msg), nil)
}
