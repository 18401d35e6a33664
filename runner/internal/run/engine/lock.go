package engine

import (
	"context"
	"sync"
	"time"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// projectLock is the project's lock, shared by the scheduler and the workers of one run. The last of them lets it go.
type projectLock struct {
	path, playbook string
	timeout        time.Duration
	events         event.Sink

	mu      sync.Mutex
	holders int
	held    *lock.Lock
}

func newProjectLock(options Options) *projectLock {
	return &projectLock{timeout: options.LockTimeout, events: options.Events}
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
	if p.holders--; p.holders == 0 {
		p.held.Release()
		p.events.Emit(&event.LockHeld{Path: p.path})
	}
}

// hold takes the lock for the scheduler. Failing to get it ends the run.
func (b *batch) hold() {
	if !b.held {
		err := b.lock.Acquire(b.ctx)
		b.held = err == nil
		b.abort(err)
	}
}

func (b *batch) release() {
	if b.held {
		b.held = false
		b.lock.Release()
	}
}

// passLockOn lets a finished job's lock go, unless the next task goes on with what it installed.
func (b *batch) passLockOn(j *job) {
	r := j.result
	if r.HoldsLock {
		defer b.lock.Release()
	}
	inTurn := b.lockedFor != "" && b.lockedFor == prephase.Key(j.task)
	switch {
	case inTurn && r.Stops():
		b.keepLockFor("")
	case inTurn || r.HoldsLock && !r.Stops() && b.lockedFor == "":
		b.keepLockFor(b.plan.LocksUntil(j.task))
	}
}

// keepLockFor keeps the lock, which the run must hold now, until the task with that key has run. With no key it lets go.
func (b *batch) keepLockFor(key string) {
	switch {
	case b.lockedFor == "" && key != "":
		b.abort(b.lock.Acquire(b.ctx))
	case b.lockedFor != "" && key == "":
		b.lock.Release()
	}
	b.lockedFor = key
}

// lockFor keeps the lock through a play on the controller alone that installs, except while it waits. It reports whether to go on.
func (b *batch) lockFor(task *playbook.Task) bool {
	b.alone = b.alone || len(b.cursors) == 1 && b.plan.InstallsAlone(task)
	if b.alone && task.Module.Spec.Has(modspec.Waits) {
		b.release()
	} else if b.alone && !task.Gathers {
		b.hold()
	}
	return !b.halted()
}
