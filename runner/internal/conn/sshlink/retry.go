package sshlink

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"hoist/runner/internal/base/await"
)

// How long connecting is tried again after each kind of transient fault.
const (
	// sshd may be restarting.
	retryRefused = 5 * time.Second
	// sshd drops connections beyond its MaxStartups.
	retryBusy   = 30 * time.Second
	retryLookup = 2 * time.Second

	firstPause, longestPause = 50 * time.Millisecond, 1500 * time.Millisecond
)

// transientError is a fault of the network, and how long it is worth waiting out. Only these are
// tried again: a refused password or host key would be refused again, and may lock an account.
type transientError struct {
	error
	retryFor time.Duration
}

func (e transientError) Unwrap() error { return e.error }

// retry tries until a transient fault has lasted too long, and then as many times more as the user asked.
func retry[T any](ctx context.Context, extra int, try func() (T, error)) (T, error) {
	var first time.Time
	for pause := firstPause; ; pause = min(pause*2, longestPause) {
		result, err := try()
		fault, transient := errors.AsType[transientError](err)
		if !transient || ctx.Err() != nil {
			return result, err
		}
		if first.IsZero() {
			first = time.Now()
		}
		wait := pause/2 + rand.N(pause) // hosts that were dropped together must not return together
		if left := fault.retryFor - time.Since(first); left > 0 {
			wait = min(wait, left)
		} else if extra > 0 {
			extra--
			wait = max(wait, time.Second)
		} else {
			// Whoever waited on this, such as a host behind a bastion, should not start over.
			return result, fault.error
		}
		if await.Sleep(ctx, wait) != nil {
			return result, err
		}
	}
}
