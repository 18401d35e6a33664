// Package scm runs the git module with go-git on a controller that has no git program. The agent is spared that library.
package scm

import (
	"io"
	"os/exec"
	"strings"

	"hoist/runner/internal/base/value"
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
	request, peer := withConfirmation(c)
	if _, missing := exec.LookPath("git"); missing == nil || !hasLibrary {
		return action.Done(c.Send(request, peer))
	}
	request.Module = inProcess
	return action.Done(session.Run(c.Ctx, request, peer))
}

// withConfirmation returns the task's request. Where runs are reviewed, the host then tells the commit before it uses it.
func withConfirmation(c *action.Context) (wire.Request, wire.Peer) {
	request := c.Request
	if !c.Reviewed || c.Async > 0 {
		return request, wire.Peer{}
	}
	request.Payload = []byte(scm.AsksToConfirm)
	source := "the repository for " + value.Str(c.Args.At("dest"))
	return request, wire.Peer{Open: func(commit string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("")), c.Fetched(source, commit)
	}}
}
