// Package scm runs the git module with go-git on a controller that has no git program. The agent is spared that library.
package scm

import (
	"os/exec"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/scm"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// inProcess is the git module with go-git to fall back on.
const inProcess = "git.library"

func init() {
	action.Register("git", git)
	module.DefineInternal(inProcess, func(c *host.Call) (any, error) {
		params := new(scm.GitParams)
		if err := modspec.Lookup("git").Decode(c.Args, params, c.ExpandPath); err != nil {
			return nil, err
		}
		return scm.RunGit(c, params, func(program *scm.Program) (scm.Backend, error) {
			_, missing := program.Locate()
			if missing == nil || program.Executable != "" {
				return program, missing
			}
			return &library{GitParams: params, call: c}, checkLimits(params)
		})
	})
}

func git(c *action.Context) (*action.Outcome, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	// Another user than root may be unable to run this program, and then gets an agent.
	where := session.Endpoint()
	hasLibrary := where.Local && (where.BecomeUser == "" || where.BecomeUser == "root") && c.Async == 0
	if _, missing := exec.LookPath("git"); missing == nil || !hasLibrary {
		return action.Forward(c)
	}
	request := c.Request
	request.Module = inProcess
	return action.Done(session.Run(c.Ctx, request, wire.Peer{}))
}
