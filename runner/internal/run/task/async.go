package task

import (
	"errors"
	"fmt"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// A job is first looked at this soon, and then ever less often up to its `poll`, so that a short one is not waited for.
const firstPoll = 50 * time.Millisecond

// awaitJob polls a background job to its end. A lost connection is tried again for as long as the job may run.
func (p *pass) awaitJob(c *action.Context, started *value.Map, poll time.Duration) (*value.Map, error) {
	id := value.Str(started.At("ansible_job_id"))
	ask := func(mode string) (*value.Map, error) {
		return c.Send(wire.Request{Module: "async_status", Args: value.NewMap("jid", id, "mode", mode), Env: c.Env, AsyncDir: c.AsyncDir}, wire.Peer{})
	}
	tell := func(state string) {
		p.Events.Emit(&event.Async{Host: p.host.Name, JobID: id, State: state, Task: p.job.Announced})
	}
	deadline, told := time.Now().Add(time.Duration(c.Async)*time.Second), time.Now()
	for wait := firstPoll; ; wait = min(2*wait, poll) {
		if err := action.Sleep(c.Ctx, min(wait, max(time.Until(deadline), firstPoll))); err != nil {
			return nil, err
		}
		late := time.Now().After(deadline)
		status, err := ask("status")
		_, lost := errors.AsType[*conn.UnreachableError](err)
		switch failed := value.Truthy(status.At("failed")); {
		case err != nil && (late || !lost):
			return nil, err
		case late && (failed || !value.Truthy(status.At("finished"))):
			tell("failed")
			message := fmt.Sprintf("async task did not complete within the requested time - %ds", c.Async)
			return value.NewMap("failed", true, "msg", message, "async_result", status), nil
		case failed || value.Truthy(status.At("finished")):
			tell(map[bool]string{true: "failed", false: "ok"}[failed])
			_, _ = ask("cleanup") // the result is in hand, and a file left over harms nothing
			return status, nil
		case time.Since(told) >= poll:
			told = time.Now()
			tell("poll")
		}
	}
}
