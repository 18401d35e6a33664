package puppet

import (
	"context"
	"errors"
	"syscall"
	"time"

	"hoist/runner/internal/base/proctree"
	"hoist/runner/internal/host"
)

// How long Puppet has to write its report after SIGTERM. The controller waits under three seconds for a task that it cancels.
const (
	timeoutGrace = 10 * time.Second
	cancelGrace  = 1500 * time.Millisecond
)

// ErrTimeout is the error of a run whose limit has passed.
var ErrTimeout = errors.New("puppet timed out")

// Run runs Puppet for at most limit, or without one if that is 0. With ErrTimeout comes the output so far.
// However the run is cut short, Puppet and the commands that it was running have ended when it returns.
func Run(c *host.Call, command host.Command, limit time.Duration) (host.Output, error) {
	limited := *c
	if limit > 0 {
		var cancel context.CancelFunc
		limited.Ctx, cancel = context.WithTimeoutCause(c.Ctx, limit, ErrTimeout)
		defer cancel()
	}
	exited, stopped := make(chan struct{}), make(chan struct{})
	disarm := func() bool { return true }
	command.Finish = true // the signals are sent here
	command.Started = func(pid int) {
		disarm = context.AfterFunc(limited.Ctx, func() {
			defer close(stopped)
			stop(pid, c.Ctx.Err() != nil, exited)
		})
	}
	out, err := limited.Exec(command)
	close(exited)
	if disarm() {
		return out, err
	}
	<-stopped
	return out, context.Cause(limited.Ctx)
}

func stop(pid int, cancelled bool, exited <-chan struct{}) {
	grace := timeoutGrace
	if cancelled {
		grace = cancelGrace
	}
	// Puppet's commands have sessions of their own, so they are noted while it is still their parent.
	endCommands := proctree.Descendants(pid)
	defer endCommands()
	// The program may be a wrapper, so all of its group is told.
	_ = syscall.Kill(-pid, syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(grace):
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
}
