package puppet

import (
	"context"
	"errors"
	"syscall"
	"time"

	"hoist/runner/internal/module"
)

const (
	// endGrace is how long a process has to end after each signal.
	endGrace = 3 * time.Second
	endPoll  = 20 * time.Millisecond
)

// ErrTimeout is Run's error when its limit has passed. The output comes with it.
var ErrTimeout = errors.New("puppet timed out")

// Run runs Puppet for at most limit, or without one if that is 0. However the run is cut short, Puppet has ended when Run returns.
func Run(c *module.Call, command module.Command, limit time.Duration) (module.Output, error) {
	limited := *c
	if limit > 0 {
		var cancel context.CancelFunc
		limited.Ctx, cancel = context.WithTimeoutCause(c.Ctx, limit, ErrTimeout)
		defer cancel()
	}
	group := 0
	command.Started = func(pid int) { group = pid }
	out, err := limited.Exec(command)
	if limited.Ctx.Err() == nil {
		return out, err
	}
	// Exec has sent SIGTERM, and waited for the program that it started. That may be a wrapper, which Puppet outlives.
	if group != 0 && !groupEnds(group) {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		groupEnds(group)
	}
	if errors.Is(context.Cause(limited.Ctx), ErrTimeout) {
		return out, ErrTimeout
	}
	return out, err
}

func groupEnds(group int) bool {
	deadline := time.Now().Add(endGrace)
	for syscall.Kill(-group, 0) == nil {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(endPoll)
	}
	return true
}
