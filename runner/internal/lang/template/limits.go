package template

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Limits bound each call of a lookup or of a user's plugin. Zero is no limit.
type Limits struct {
	// Task is the keyword `timeout`, and Host is --host-timeout.
	Task, Host time.Duration
}

// Limiter gives the limits at a place in a play. It is asked only when a call may wait.
type Limiter interface {
	Limits(scope value.View) Limits
}

// LimitedBy sets the limiter of t and of all that are made from it, and returns t.
func (t *Templar) LimitedBy(limiter Limiter) *Templar {
	t.limiter = limiter
	return t
}

// Until has ctx, in place of the Engine's context, end the calls of t and of all that are made from it. It returns t.
func (t *Templar) Until(ctx context.Context) *Templar {
	t.ctx = ctx
	return t
}

// Bounded does work that may wait, such as running a program. Work must return soon after its context ends.
// The error is then a *jinja.LimitError, which no errors='ignore' hides and no other dialect tries again.
func (t *Templar) Bounded(work func(context.Context, Limits) error) error {
	var limits Limits
	if t.limiter != nil {
		limits = t.limiter.Limits(t.scope)
	}
	ctx := cmp.Or(t.ctx, t.engine.options.Context, context.Background())
	ctx, endHost := within(ctx, limits.Host, "it ran past --host-timeout")
	defer endHost()
	ctx, endTask := within(ctx, limits.Task, "Timed out: it ran past the task's timeout")
	defer endTask()
	err := context.Cause(ctx)
	if err == nil {
		err = work(ctx, limits)
	}
	cause := context.Cause(ctx)
	if err == nil || cause == nil {
		return err
	}
	if errors.Is(err, cause) { // the work may have added where it was stuck
		cause = err
	}
	return &jinja.LimitError{Msg: cause.Error()}
}

func within(ctx context.Context, limit time.Duration, reason string) (context.Context, context.CancelFunc) {
	if limit <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s of %s", reason, limit))
}

// ReadBounded is read(path), within the limits if that is a pipe or a device, which may never answer.
func ReadBounded[T any](t *Templar, path string, read func(path string) (T, error)) (content T, err error) {
	t.ReadsFile(path)
	info, err := os.Stat(path)
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) == 0 {
		return read(path)
	}
	if t.engine.guessing || t.Previewing() && !t.forLogin && path != os.DevNull {
		return content, t.Refuse("reads a pipe or a device")
	}
	defer t.engine.beginActing()()
	err = t.Bounded(func(ctx context.Context, _ Limits) (err error) {
		content, err = await.Call(ctx, func() (T, error) { return read(path) })
		return err
	})
	return content, err
}
