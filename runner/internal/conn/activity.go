package conn

import (
	"errors"

	"hoist/runner/internal/protocol/wire"
)

// moment is a reading of the pool's clock, which only orders things.
type moment uint64

// system is one running system, by its agents' word. Unlike a machine, it is one under all its addresses, and may be the controller.
// The pool's lock guards it.
type system struct {
	changes changes
	// watched counts the requests under way that will tell whether they have changed anything.
	watched int
}

// activity is the work that is not known to change nothing.
type activity struct {
	running int
	// last is when some last began or ended.
	last moment
}

func (a activity) since(then moment) bool { return a.running > 0 || a.last > then }

// tick needs p.mu.
func (p *Pool) tick() moment {
	p.clock++
	return p.clock
}

// identify returns the system that an agent of the connection is on.
func (c *connection) identify(id string) *system {
	p := c.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.systems[id] == nil {
		p.systems[id] = &system{}
	}
	c.system = p.systems[id]
	return c.system
}

// likelySystem is for work with no agent. Until one has named the system it may be any, so it counts as the controller.
func (c *connection) likelySystem() *system {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	if c.system == nil {
		return c.pool.ownSystem
	}
	return c.system
}

// BeginActivity says that the controller does or waits for something that may bear on any host, until end is called.
func (p *Pool) BeginActivity() (end func()) { return p.beginActivity(p.ownSystem) }

func (p *Pool) beginActivity(on *system) (end func()) {
	count := func(more int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, a := range []*activity{&p.anywhere.activity, &on.changes.activity} {
			a.running += more
			a.last = p.tick()
		}
	}
	count(1)
	return func() { count(-1) }
}

// asActivity runs a request as activity, unless its reply shows that it was none.
func (p *Pool) asActivity(on *system, request wire.Request, run func() (wire.Reply, error)) (wire.Reply, error) {
	if !request.Watched {
		defer p.beginActivity(on)()
		return run()
	}
	p.countWatched(on, 1)
	defer p.countWatched(on, -1)
	reply, err := run()
	if !reply.ChangedNothing() && !errors.Is(err, wire.ErrDeclined) {
		p.beginActivity(on)()
	}
	return reply, err
}

func (p *Pool) countWatched(on *system, more int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	on.watched += more
}
