package basic

import (
	"io"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

func init() { action.Register("shell", runShell) }

// runShell gives a task that names no executable the host's own, from its variables or the configuration.
func runShell(c *action.Context) (*action.Outcome, error) {
	if value.Truthy(c.Args.At("executable")) {
		return action.Forward(c)
	}
	executable, defined, err := c.Templar.Variable("ansible_shell_executable")
	if err != nil {
		return nil, err
	}
	if !defined {
		executable = c.Config.Executable
	}
	err = c.Sending("shell", func(out io.Writer) error {
		_, err := io.WriteString(out, value.Str(executable))
		return err
	})
	if err != nil {
		return nil, err
	}
	request := c.Request
	request.Args = c.Args.Clone()
	request.Args.Set("executable", executable)
	return action.Done(c.Send(request, wire.Peer{}))
}
