package engine

import (
	"context"
	"sync"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
)

// projectLock is the project's lock, shared by the driver and the tasks of one run. The last of them lets it go.
type projectLock struct {
	path, playbook string
	timeout        time.Duration
	events         event.Sink

	mu      sync.Mutex
	holders int
	held    *lock.Lock
}

func (p *projectLock) Acquire(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holders == 0 {
		held, err := lock.Acquire(ctx, p.path, lock.Options{Timeout: p.timeout, Playbook: p.playbook, OnWait: func(holder string) {
			p.events.Emit(&event.LockWait{Path: p.path, Holder: holder})
		}})
		if err != nil {
			return err
		}
		p.held = held
		p.events.Emit(&event.LockHeld{Path: p.path, Held: true})
	}
	p.holders++
	return nil
}

func (p *projectLock) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holders--
	if p.holders == 0 {
		p.held.Release()
		p.events.Emit(&event.LockHeld{Path: p.path})
	}
}
