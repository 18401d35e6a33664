// Package scm runs the git module on the controller with go-git, which the agent is spared.
package scm

import (
	"hoist/runner/internal/action"
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/scm"
	"hoist/runner/internal/wire"
)

// inProcess is the git module with go-git before the git program.
const inProcess = "git.library"

func init() {
	action.Register("git", git)
	module.DefineInternal(inProcess, func(c *module.Call) (any, error) {
		params := new(scm.GitParams)
		if err := modspec.Lookup("git").Decode(c.Args, params, c.ExpandPath); err != nil {
			return nil, err
		}
		return scm.RunGit(c, params, func(program *scm.Program) scm.Backend {
			if !suitsLibrary(program) {
				return program
			}
			return &library{Program: program, ctx: c.Ctx}
		})
	})
}

func git(c *action.Context) (*action.Outcome, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	if where := session.Endpoint(); !where.Local || where.BecomeUser != "" || len(c.Env) > 0 || c.Async > 0 {
		return action.Forward(c)
	}
	request := c.Request
	request.Module = inProcess
	return action.Done(session.Run(c.Ctx, request, wire.Peer{}))
}
