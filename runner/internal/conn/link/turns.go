package link

import (
	"context"
	"sync"
	"time"
)

// Turns lets only so many hosts do something at once. Unless it is kept, a turn ends by itself, so that slow hosts hold up no others.
type Turns struct {
	taken  chan struct{}
	length time.Duration
}

// NewTurns returns count turns of the given length.
func NewTurns(count int, length time.Duration) *Turns {
	return &Turns{taken: make(chan struct{}, count), length: length}
}

// Full reports whether Take would wait.
func (t *Turns) Full() bool { return len(t.taken) == cap(t.taken) }

// Take waits for a turn.
func (t *Turns) Take(ctx context.Context) (*Turn, error) {
	select {
	case t.taken <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release := sync.OnceFunc(func() { <-t.taken })
	return &Turn{release: release, expiry: time.AfterFunc(t.length, release)}, nil
}

// Turn is one host's turn.
type Turn struct {
	release func()
	expiry  *time.Timer
}

// Keep stops the turn from ending by itself, unless it has already.
func (t *Turn) Keep() { t.expiry.Stop() }

// End ends the turn. It may be called many times.
func (t *Turn) End() {
	t.expiry.Stop()
	t.release()
}
