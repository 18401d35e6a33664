// Package await waits for no longer than a context lasts. The error of a wait that is cut short is the context's cause.
package await

import (
	"context"
	"time"
)

// Call runs work that cannot itself be cancelled, such as a read, and stops waiting for it when ctx ends.
// The work then goes on until the caller closes whatever it is blocked on.
func Call[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// Sleep waits for a while.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Closed reports, without waiting, whether a channel that is only ever closed has been.
func Closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
