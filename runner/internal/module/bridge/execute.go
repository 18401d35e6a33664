package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/puppet"
	"hoist/runner/internal/proctree"
)

// holdLock is a shell that keeps the lock until Puppet has ended, even if the agent is killed.
// Puppet itself does not get the descriptor, or a daemon that it starts would keep the lock.
const holdLock = `trap : HUP INT TERM; "$@" 3<&-; exit $?`

var errTimedOut = errors.New("Puppet timed out")

func (r *hostRun) findPuppet() (err error) {
	r.call.Env = append(r.call.Env, "PATH="+r.call.Getenv("PATH")+":"+morePath)
	if r.program, err = puppet.Find(r.call, r.Command); err == nil {
		_, err = os.Stat(r.program)
	}
	if err != nil {
		return fmt.Errorf("This host has no %s. The role puppet-install installs Puppet.", r.Command)
	}
	return nil
}

func (r *hostRun) command(arguments []string) module.Command {
	return module.Command{Argv: append([]string{r.program}, arguments...)}
}

// execute runs Puppet. If the task is cancelled or the time is up, it returns once Puppet and what that was running have ended.
func (r *hostRun) execute(command module.Command) (module.Output, error) {
	allowed, stop := context.WithCancel(r.call.Ctx)
	defer stop()
	if r.Limit > 0 {
		allowed, stop = context.WithTimeoutCause(allowed, r.Limit, errTimedOut)
		defer stop()
	}
	// Puppet's commands have sessions of their own, so they are noted while it is still their parent.
	running, end := context.WithCancel(context.WithoutCancel(allowed))
	defer end()
	endCommands := make(chan func(), 1)
	disarm := func() bool { return true }
	command.Started = func(pid int) {
		disarm = context.AfterFunc(allowed, func() {
			endCommands <- proctree.Descendants(pid)
			end()
		})
	}
	command.Argv = append([]string{"/bin/sh", "-c", holdLock, "puppet"}, command.Argv...)
	command.Files = []*os.File{r.lock}
	if err := context.Cause(allowed); err != nil {
		return module.Output{}, err
	}
	call := &module.Call{Ctx: running, Request: r.call.Request, Peer: r.call.Peer}
	out, err := call.Exec(command)
	if disarm() {
		return out, err
	}
	(<-endCommands)()
	if errors.Is(context.Cause(allowed), errTimedOut) {
		return out, fmt.Errorf("%w: it was stopped after %s (puppet_timeout).", errTimedOut, r.Limit)
	}
	return out, context.Cause(allowed)
}
