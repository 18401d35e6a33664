package puppet

import (
	"cmp"
	"context"
	"errors"
	"time"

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
	command.Grace = func() time.Duration {
		if c.Ctx.Err() != nil {
			return cancelGrace
		}
		return timeoutGrace
	}
	out, err := limited.Exec(command)
	return out, cmp.Or(context.Cause(limited.Ctx), err)
}
