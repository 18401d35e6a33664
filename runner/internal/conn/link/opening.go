package link

import (
	"context"
	"time"

	"hoist/runner/internal/base/await"
)

// Resource is a link or an agent.
type Resource interface {
	Err() error
	Close()
}

// Opening is a resource that one goroutine opens while any number of tasks wait for it.
type Opening[T Resource] struct {
	Began time.Time
	// Cancel asks for the opening to end, and does not wait for that.
	Cancel context.CancelFunc
	// Resource may be read once it has opened.
	Resource T
	done     chan struct{}
	err      error
}

// StartOpening calls open in the background.
func StartOpening[T Resource](ctx context.Context, open func(context.Context) (T, error)) *Opening[T] {
	ctx, cancel := context.WithCancel(ctx)
	o := &Opening[T]{Began: time.Now(), Cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		o.Resource, o.err = open(ctx)
	}()
	return o
}

// Await waits for the opening to end. If ctx ends first, the opening goes on.
func (o *Opening[T]) Await(ctx context.Context) (T, error) {
	select {
	case <-o.done:
		return o.Resource, o.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// Ended reports whether the opening has ended, well or badly.
func (o *Opening[T]) Ended() bool { return await.Closed(o.done) }

// Opened reports whether the opening has ended well.
func (o *Opening[T]) Opened() bool { return o.Ended() && o.err == nil }

// Broken reports whether the resource failed to open, or has since been lost.
func (o *Opening[T]) Broken() bool { return o.Ended() && (o.err != nil || o.Resource.Err() != nil) }

// Close ends the opening, and closes what it opened.
func (o *Opening[T]) Close() {
	o.Cancel()
	<-o.done
	if o.err == nil {
		o.Resource.Close()
	}
}
