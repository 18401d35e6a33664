package task

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/wire"
)

func TestWhatAHostSaysIsRegisteredAsData(t *testing.T) {
	f := newFixture(t, "command: x")
	assert.IsType(t, value.Unsafe{}, f.run().Registered())
	assert.Equal(t, 1, f.changes)
	assert.IsType(t, &value.Map{}, newFixture(t, "debug: {msg: own}").run().Registered())
}

func TestUntilSendsAgainAfterItsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "{command: x, register: out, until: out.rc == 0, retries: 5, delay: 10}")
		began := time.Now()
		r := f.answers(value.NewMap("rc", 1), value.NewMap("rc", 1), value.NewMap("rc", 0)).run()
		assert.Equal(t, event.OK, r.Status)
		assert.Equal(t, 3, r.Data.At("attempts"))
		assert.Equal(t, 20*time.Second, time.Since(began))
		retries := eventsOf[*event.Retry](f)
		require.Len(t, retries, 2)
		assert.Equal(t, 4, retries[1].Left)
	})
}

func TestDelegation(t *testing.T) {
	f := newFixture(t, `{command: "echo {{ inventory_hostname }}", delegate_to: db}`)
	shown := f.run().Event("web", f.job.Announced)
	assert.Equal(t, []string{"db: echo web"}, f.sent)
	assert.Equal(t, []string{"db", "db.example"}, []string{shown.Delegate, shown.Address})
	assert.Empty(t, newFixture(t, "{command: x, delegate_to: web}").run().Delegate)

	require.NoError(t, f.runner.ResetConnection(t.Context(), f.job))
	assert.Equal(t, "db: reset", f.sent[1])
}

func TestNoLogHidesAllButTheStatus(t *testing.T) {
	f := newFixture(t, `{command: "{{ item }}", loop: [hunter2], no_log: true}`)
	r := f.answers(value.NewMap("changed", true, "stdout", "hunter2", "warnings", value.NewList("hunter2"))).run()
	for _, shown := range append(eventsOf[*event.Result](f), r.Event("web", f.job.Announced)) {
		assert.Equal(t, []string{"censored", "changed"}, shown.Data.Keys())
		assert.NotEqual(t, "hunter2", shown.Label)
	}
	assert.Empty(t, eventsOf[*event.Warning](f))
	assert.Contains(t, value.Repr(r.Data), "hunter2")
}

func TestEachKindOfFailureHasItsOwnKeywordToIgnoreIt(t *testing.T) {
	lose := func(context.Context, int, wire.Request) (*value.Map, error) {
		return nil, &conn.UnreachableError{Cause: io.ErrUnexpectedEOF}
	}
	for keyword, ignoresFailure := range map[string]bool{"ignore_errors": true, "ignore_unreachable": false} {
		f := newFixture(t, `{command: "false", any_errors_fatal: true, `+keyword+": true}")
		failed := f.run()
		f.answer = lose
		lost := f.run()
		assert.Equal(t, []event.Status{event.Failed, event.Unreachable}, []event.Status{failed.Status, lost.Status})
		assert.Equal(t, []bool{ignoresFailure, !ignoresFailure}, []bool{failed.Ignored, lost.Ignored}, keyword)
		assert.Equal(t, []bool{!ignoresFailure, ignoresFailure}, []bool{failed.Fatal, lost.Fatal}, keyword)
	}
}

func TestAFailedTaskHasNoEffect(t *testing.T) {
	assert.Len(t, newFixture(t, "set_fact: {a: 1}").run().MadeEffects(), 1)
	assert.Empty(t, newFixture(t, "{set_fact: {a: 1}, failed_when: a == 1}").run().MadeEffects())
}

func TestOnlyTheEventsMessageHasThePlace(t *testing.T) {
	f := newFixture(t, `command: "{{ nope }}"`)
	r := f.run()
	assert.NotContains(t, r.Data.At("msg"), "play.yml")
	assert.Contains(t, r.Event("web", f.job.Announced).Data.At("msg"), "play.yml:4")

	f = newFixture(t, "{command: x, failed_when: nope}").answers(value.NewMap("msg", "the module's"))
	assert.Equal(t, "the module's", f.run().Event("web", f.job.Announced).Data.At("msg"))
}

func TestATimeoutIsAnOrdinaryFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "{command: x, timeout: 3, retries: 2, ignore_errors: true}").hangs()
		r := f.run()
		assert.Equal(t, "Timed out after 3 second(s).", r.Data.At("msg"))
		assert.True(t, r.Ignored && !r.Terminal)
		assert.Len(t, f.sent, 1)
	})
}

func TestTheEndOfTheJobsContextIsPastIgnoreErrors(t *testing.T) {
	for cause, message := range map[error]string{ErrHostTimeout: ErrHostTimeout.Error(), context.Canceled: "the run was interrupted"} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, "{command: x, loop: [1, 2], ignore_errors: true}").hangs()
			ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, cause)
			defer cancel()
			r := f.runner.Run(ctx, f.job)
			assert.Equal(t, message, r.Data.At("msg"))
			assert.True(t, r.Stops() && r.Terminal)
			assert.Equal(t, !errors.Is(cause, ErrHostTimeout), r.Event("web", f.job.Announced).CutOff)
			assert.Len(t, f.sent, 1)
		})
	}
}

func TestABackgroundJob(t *testing.T) {
	running := value.NewMap("ansible_job_id", "j1", "finished", false)
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "{command: x, async: 60, poll: 1}").answers(running, running, value.NewMap("ansible_job_id", "j1", "finished", true, "rc", 3))
		assert.Equal(t, event.Failed, f.run().Status)
		assert.Equal(t, []string{"web: x", "web: status", "web: status", "web: cleanup"}, f.sent)

		f = newFixture(t, "{command: x, async: 60, poll: 0}").answers(running)
		assert.Equal(t, event.OK, f.run().Status)
		assert.Len(t, f.sent, 1)

		r := newFixture(t, "{command: x, async: 60, poll: 10}").answers(running).run()
		assert.Equal(t, event.Failed, r.Status)
		assert.Contains(t, r.Data.At("msg"), "did not complete within the requested time - 60s")
	})
}

func TestATaskThatRunsOnceOnTheControllerTakesTheLock(t *testing.T) {
	for task, locks := range map[string]int{"{command: x, delegate_to: localhost, loop: [1, 2]}": 1, "command: x": 0, "debug: {}": 0} {
		f := newFixture(t, task)
		f.job.Once = true
		assert.Equal(t, locks > 0, f.run().HoldsLock, task)
		assert.Equal(t, locks, f.locks, task)
	}
	f := newFixture(t, "{command: x, delegate_to: localhost, ignore_errors: true}")
	f.job.Once, f.lockErr = true, errors.New("held by another run")
	r := f.run()
	assert.True(t, r.LockFailed && r.Stops())
	assert.Empty(t, f.sent)
}

func TestAPanicFailsTheTaskAndHandsOverTheLock(t *testing.T) {
	f := newFixture(t, "{command: x, delegate_to: localhost, ignore_errors: true}")
	f.job.Once = true
	f.answer = func(context.Context, int, wire.Request) (*value.Map, error) { panic("boom") }
	r := f.run()
	assert.True(t, r.Stops() && r.HoldsLock)
	assert.Equal(t, "a fault in hoist stopped the task: boom", r.Data.At("msg"))
}
