package engine

import (
	"context"
	"slices"
	"time"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// After an interrupt, workers get this long to end their commands.
const interruptGrace = 3 * time.Second

// batch is one run of a play, on all its hosts or on one `serial` share of them.
type batch struct {
	*Engine
	ctx   context.Context //nolint:containedctx // a batch lives no longer than the call that runs it
	setup *playSetup
	hosts []string
	play  *vars.Play
	plan  *prephase.Plan
	// cursors has one entry for each host that had not failed before the batch.
	cursors []*cursor

	handlers      handlerList
	inclusions    map[inclusionKey]*inclusion
	announcements map[announcementKey]*event.Task
	// moved holds the results of the tasks that ran ahead of their place, by prephase.Key.
	moved map[string]*shared

	// There is a goroutine for each running job. They take work from queue, which has room for every host's.
	running, goroutines int
	queue               chan func()
	finished            chan *job
	// wake tells the strategy that a host has moved on.
	wake func(*cursor)
	// recall tells it that every host that waits, or is through, has a halt to obey.
	recall func()
	limits failureLimits
	// held is set while the scheduler holds the project's lock; alone, if it is to do so for the whole play.
	held, alone bool
	// lockedFor is the prephase.Key of the task that the lock is kept for, after the one before it.
	lockedFor string
	// err ends the run as soon as the running tasks have.
	err      error
	endsPlay bool
}

func (e *Engine) newBatch(ctx context.Context, setup *playSetup, hosts []string) *batch {
	b := &batch{
		Engine: e, ctx: ctx, setup: setup, hosts: hosts, play: e.playVars(setup, hosts), wake: func(*cursor) {}, recall: func() {},
		limits:     newFailureLimits(),
		inclusions: map[inclusionKey]*inclusion{}, announcements: map[announcementKey]*event.Task{}, moved: map[string]*shared{},
		queue: make(chan func(), len(hosts)), finished: make(chan *job, min(e.Forks, len(hosts))),
	}
	b.handlers.add(setup.Handlers)
	root := &playbook.Block{Tasks: []playbook.Node{setup.Setup, setup.body}}
	for _, name := range hosts {
		if !e.failed[name] && !e.unreachable[name] {
			b.cursors = append(b.cursors, &cursor{host: e.Vars.Host(name), order: len(b.cursors), frames: []frame{{block: root}}})
		}
	}
	return b
}

func (e *Engine) playVars(setup *playSetup, hosts []string) *vars.Play {
	play := e.Vars.Play(setup.Play, setup.answers)
	play.Begin(setup.name, setup.hosts, hosts)
	for _, host := range e.Failures() {
		play.SetRemoved(host, true)
	}
	return play
}

func (b *batch) run() error {
	if len(b.cursors) == 0 || !b.started {
		return nil
	}
	if b.plan, b.err = b.makePlan(b.setup, b.hosts); b.err != nil {
		return b.err
	}
	b.alone = b.plan.WholePlay
	defer b.release()
	defer b.keepLockFor("")
	defer close(b.queue)
	for _, c := range b.cursors {
		b.seek(c)
	}
	b.runPrePhase()
	if b.setup.strategy == linear {
		b.runLinear(func(*playbook.Task) bool { return true })
	} else {
		b.runFree()
	}
	return b.conclude()
}

// conclude hands the hosts' fates to the engine, and says whether the run goes on.
func (b *batch) conclude() error {
	b.concludeLimits()
	casualties := 0
	for _, c := range b.cursors {
		name := c.host.Name
		switch {
		case c.lost:
			b.unreachable[name] = true
		case c.failed:
			b.failed[name] = true
		case c.task != nil:
			b.unfinished[name], c.stopped = true, "the run ended early"
		default:
			continue
		}
		if casualties++; c.stopped != "" && !c.lost {
			b.Events.Emit(&event.HostStopped{Host: name, Reason: c.stopped})
		}
	}
	switch {
	case b.ctx.Err() != nil:
		return b.ctx.Err()
	case b.err == nil && casualties == len(b.hosts) && !b.endsPlay:
		return errStopped
	}
	return b.err
}

func (b *batch) halted() bool { return b.err != nil || b.ctx.Err() != nil }

func (b *batch) abort(err error) {
	if b.err == nil {
		b.err = err
	}
}

// live lists the hosts that have tasks left.
func (b *batch) live() []*cursor {
	return slices.DeleteFunc(slices.Clone(b.cursors), func(c *cursor) bool { return c.task == nil })
}

// seek settles a host on its next task.
func (b *batch) seek(c *cursor) {
	c.behind = append(c.behind[:0], c.frames...)
	c.seek(b.handlers.all, b.passes)
	b.countCasualty(c)
	if c.task == nil {
		b.Events.Emit(&event.HostDone{Host: c.host.Name, Failed: c.failed || c.lost})
	}
	b.wake(c)
}

// passes reports whether a host has no need of a task that hoist added.
func (b *batch) passes(c *cursor, task *playbook.Task) bool {
	if task == b.setup.place.lastFlush {
		b.takeUpOwed(c, b.handlers.all)
	}
	if !task.Gathers {
		return task.Implicit && len(c.notified)+len(c.owed) == 0
	}
	switch wanted := b.setup.gather; {
	case wanted != nil && !*wanted:
		return true
	case b.Vars.Config.Gathering == "smart":
		return c.host.Gathered()
	default:
		return wanted == nil && b.Vars.Config.Gathering == "explicit"
	}
}

// advance moves a host past its task.
func (b *batch) advance(c *cursor) {
	if c.task != nil {
		b.payHandler(c, true)
		c.top().index++
		b.seek(c)
	}
}

// fail takes a host to its nearest rescue or always, or out of the play.
func (b *batch) fail(c *cursor) {
	if !c.rescuable() {
		b.play.SetRemoved(c.host.Name, true)
	}
	c.unwind()
	b.seek(c)
}

// end takes a host out of the play where it stands.
func (b *batch) end(c *cursor) {
	if c.task != nil {
		b.drop(c)
	}
}

// drop is end, also for a host that was ended while its task ran, and whose fate has changed since.
func (b *batch) drop(c *cursor) {
	// A host that is tidying up after a failure has failed, however the tidying ends.
	c.failed = c.failed || c.doomed()
	c.frames = nil
	b.play.SetRemoved(c.host.Name, true)
	b.seek(c)
}

// await returns the next job that has ended, or nil if an interrupt gave up on the rest.
func (b *batch) await() *job {
	var j *job
	select {
	case j = <-b.finished:
	case <-b.ctx.Done():
		select {
		case j = <-b.finished:
		case <-time.After(interruptGrace):
			b.running = 0
			return nil
		}
	}
	b.running--
	j.cursor.spent += j.took
	b.passLockOn(j)
	return j
}
