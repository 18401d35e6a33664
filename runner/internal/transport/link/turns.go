package link

import (
	"context"
	"sync"
	"time"
)

// Turns lets only so many hosts do something at once. A turn ends by itself, so that slow hosts hold up no others.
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

// Take waits for a turn. The function that ends it may be called many times.
func (t *Turns) Take(ctx context.Context) (done func(), err error) {
	select {
	case t.taken <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release := sync.OnceFunc(func() { <-t.taken })
	timer := time.AfterFunc(t.length, release)
	return func() {
		timer.Stop()
		release()
	}, nil
}
