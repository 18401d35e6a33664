package bridge

import (
	"errors"
	"fmt"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/puppet"
)

// holdLock is a shell that keeps the lock until Puppet has ended, even if the agent is killed.
// Puppet itself does not get the descriptor, or a daemon that it starts would keep the lock.
const holdLock = `trap : HUP INT TERM; "$@" 3<&-; exit $?`

func (r *hostRun) findPuppet() (err error) {
	r.call.Env = append(r.call.Env, "PATH="+r.call.Getenv("PATH")+":"+puppet.MorePath)
	r.program, err = puppet.Find(r.call, r.Command)
	if err == nil {
		_, err = r.call.FS.Stat(r.program)
	}
	if err != nil {
		return fmt.Errorf("This host has no %s. The role puppet-install installs Puppet.", r.Command)
	}
	return nil
}

func (r *hostRun) command(arguments []string) host.Command {
	return host.Command{Argv: append([]string{r.program}, arguments...)}
}

// execute runs Puppet under the lock and the time limit.
func (r *hostRun) execute(command host.Command) (host.Output, error) {
	command.Argv = append([]string{"/bin/sh", "-c", holdLock, "puppet"}, command.Argv...)
	command.Files = []host.File{r.lock}
	out, err := puppet.Run(r.call, command, r.Limit)
	if errors.Is(err, puppet.ErrTimeout) {
		err = fmt.Errorf("Puppet timed out: it was stopped after %s (puppet_timeout).", r.Limit)
	}
	return out, err
}
