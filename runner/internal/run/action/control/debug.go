// Package control holds the modules that steer a run from the controller, and touch no host.
package control

import (
	"errors"
	"fmt"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

const (
	onController = modspec.NoConnection | modspec.ReadsOnly
	onVariables  = onController | modspec.OnlyVariables
)

type debugParams struct {
	Msg       any `arg:"msg" default:"Hello world!" doc:"The value to print."`
	Var       any `arg:"var,expression" doc:"An expression to print, with its value."`
	Verbosity int `arg:"verbosity" default:"0" doc:"Print only with this many -v or more."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "debug", Summary: "Prints a value.",
		Traits: onVariables | modspec.FilesOnly | modspec.ShowsMessage,
		Rules:  modspec.Rules{Exclusive: [][]string{{"msg", "var"}}},
	}, debug)
}

func debug(c *action.Context, p *debugParams) (*action.Outcome, error) {
	if p.Verbosity > c.Verbosity {
		return action.Done(value.NewMap("skipped_reason", "Verbosity threshold not met.", "skipped", true), nil)
	}
	if given, ok := c.Args.Get("msg"); ok {
		p.Msg = given // null is a message too
	}
	data := value.NewMap("msg", p.Msg)
	if value.Truthy(p.Var) {
		label, err := c.Templar.Resolve(p.Var)
		if errors.Is(err, template.ErrOmitted) {
			return printed(data), nil
		} else if err != nil {
			return nil, err
		}
		shown, err := c.Templar.Expression(p.Var, c.Args.PosOf("var"))
		switch {
		case errors.Is(err, template.ErrOmitted):
			shown = "Omit"
		case template.IsUndefined(err):
			shown = undefinedText(c, err)
		case err != nil:
			return nil, err
		}
		data = value.NewMap(value.Str(label), shown)
	}
	return printed(data), nil
}

func printed(data *value.Map) *action.Outcome {
	outcome := action.NewOutcome(data)
	outcome.Style = event.Printed
	return outcome
}

// undefinedText stands for the value of an undefined variable.
func undefinedText(c *action.Context, err error) string {
	const classic = "VARIABLE IS NOT DEFINED!"
	cause, _ := errors.AsType[*jinja.Undefined](err)
	switch {
	case c.Templar.Classic() && c.Verbosity == 0:
		return classic
	case c.Templar.Classic():
		return classic + ": " + cause.Error()
	}
	c.Events.Emit(&event.Warning{Pos: c.Pos, Text: "debug met an undefined variable: " + diag.Line(err)})
	return fmt.Sprintf("<< error 1 - %s >>", cause)
}
