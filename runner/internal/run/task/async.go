package task

import (
	"fmt"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// A job is first looked at this soon, and then ever less often up to its `poll`, so that a short one is not waited for.
const firstPoll = 50 * time.Millisecond

// awaitJob polls a background job to its end. A lost connection is tried again for as long as the job may run.
func (it *item) awaitJob(c *action.Context, id string, poll time.Duration) (wire.Reply, error) {
	lastTold := time.Now()
	tell := func(state string) {
		lastTold = time.Now()
		it.runner.Events.Emit(&event.Async{Host: it.job.Host.Name, JobID: id, State: state, Task: it.job.Announced})
	}
	deadline := time.Now().Add(time.Duration(c.Async) * time.Second)
	for wait := firstPoll; ; wait = min(2*wait, poll) {
		if err := await.Sleep(c.Ctx, min(wait, max(time.Until(deadline), firstPoll))); err != nil {
			return wire.Reply{}, err
		}
		late := time.Now().After(deadline)
		reply, err := c.Send(c.AskAfter(id), wire.Peer{})
		failed := reply.Err() != nil
		switch {
		case err != nil && (late || !action.IsUnreachable(err)):
			return wire.Reply{}, err
		case late && (failed || !reply.JobEnded):
			tell("failed")
			message := fmt.Sprintf("async task did not complete within the requested time - %ds", c.Async)
			return wire.NewReply(value.NewMap("failed", true, "msg", message, "async_result", reply.Data)), nil
		case failed:
			tell("failed")
		case reply.JobEnded:
			tell("ok")
		default:
			if time.Since(lastTold) >= poll {
				tell("poll")
			}
			continue
		}
		_, _ = c.Send(c.CleanUpAfter(id), wire.Peer{}) // the result is in hand, and a file left over harms nothing
		return reply, nil
	}
}
