// Package basic is the controller's half of the modules that run commands.
package basic

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/basic"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type rawParams struct {
	Line       string `arg:"_raw_params,required" use:"command" doc:"The command line, written straight after the module's name."`
	Executable string `arg:"executable" doc:"The shell that runs the line, in place of the login shell."`
}

type rawResult struct {
	Changed bool   `out:"changed"`
	RC      int    `out:"rc"`
	Stdout  string `out:"stdout"`
	Stderr  string `out:"stderr"`
}

func init() {
	action.Define(modspec.Spec{
		Name: "raw", Summary: "Runs a command line through the login shell, with no agent.",
		Traits: modspec.FreeForm | modspec.RunsCommand | modspec.NoAsync | modspec.OpenArgs,
		Notes:  "As in Ansible, any other argument has no effect. `creates=`, `removes=` and `chdir=` are taken out of the line, and the command always runs.",
	}, raw)
}

func raw(c *action.Context, p *rawParams) (*action.Outcome, error) {
	if len(c.Env) > 0 {
		c.Events.Emit(&event.Warning{Text: "raw module does not support the environment keyword", Pos: c.Pos})
	}
	if c.Check {
		return action.Done(module.Result{Skipped: true}, nil)
	}
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	line := p.Line
	if p.Executable != "" {
		line = p.Executable + " -c " + shell.Quote(line)
	}
	out, err := session.Raw(c.Ctx, line, nil)
	if err != nil {
		return nil, err
	}
	if out.RC != 0 {
		err = basic.ErrNonZero
	}
	return action.Done(rawResult{true, out.RC, out.Stdout, out.Stderr}, err)
}
