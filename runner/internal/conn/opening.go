package conn

import (
	"context"
	"time"
)

// resource is a link or an agent.
type resource interface {
	Err() error
	Close()
}

// opening is a resource that one goroutine opens while any number of tasks wait for it.
type opening[T resource] struct {
	began    time.Time
	done     chan struct{}
	cancel   context.CancelFunc
	resource T
	err      error
}

func startOpening[T resource](ctx context.Context, open func(context.Context) (T, error)) *opening[T] {
	ctx, cancel := context.WithCancel(ctx)
	o := &opening[T]{began: time.Now(), done: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(o.done)
		o.resource, o.err = open(ctx)
	}()
	return o
}

func (o *opening[T]) await(ctx context.Context) (T, error) {
	select {
	case <-o.done:
		return o.resource, o.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// opened reports whether the opening has ended, well or badly.
func (o *opening[T]) opened() bool {
	select {
	case <-o.done:
		return true
	default:
		return false
	}
}

// broken reports whether the resource failed to open, or has since been lost.
func (o *opening[T]) broken() bool { return o.opened() && (o.err != nil || o.resource.Err() != nil) }

func (o *opening[T]) close() {
	o.cancel()
	<-o.done
	if o.err == nil {
		o.resource.Close()
	}
}
