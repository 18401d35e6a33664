package conn

import (
	"time"

	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// changes is what the run's tasks may have done to one machine, or to any. The pool's lock guards it.
type changes struct {
	last time.Time
	// jobs holds the deadline of each background job that is not known to have ended.
	jobs map[string]time.Time
	// activity also has the work that may have changed something without saying so.
	activity activity
}

// since reports whether there may have been a change after a time, as the task sees it.
func (c *changes) since(then time.Time, t task) bool {
	if !t.polls {
		for id, deadline := range c.jobs {
			if deadline.After(t.began) {
				return true
			}
			delete(c.jobs, id)
			if deadline.After(c.last) {
				c.last = deadline
			}
		}
	}
	return c.last.After(then)
}

// task is what renewal needs to know of a piece of work.
type task struct {
	began time.Time
	// harmless work changes nothing.
	harmless bool
	// polls says that it only asks after a job. That is done too often for each time to follow what the job may be changing.
	polls bool
}

func taskOf(request wire.Request) task {
	return task{
		began: time.Now(), polls: request.Module == wire.JobStatus,
		harmless: request.Check || request.Preview != nil || modspec.Lookup(request.Module).Has(modspec.ReadsOnly),
	}
}

// noteOutcome records what a request that may have run has changed.
func (s *session) noteOutcome(t task, request wire.Request, reply wire.Reply, err error) {
	switch {
	case t.harmless:
	case request.Async > 0 && reply.Job != "":
		s.noteJob(reply.Job, time.Now().Add(time.Duration(request.Async)*time.Second))
		s.NoteChange(false)
	case t.polls && reply.JobEnded:
		s.noteJobEnd(reply.Job)
		s.NoteChange(false)
	case err != nil || reply.Changed || reply.Err() != nil:
		s.NoteChange(false)
	}
}

func (s *session) NoteChange(controllerToo bool) {
	note := func(c *changes) { c.last, c.activity.last = time.Now(), s.pool.tick() }
	s.pool.record(s.route, note)
	if controllerToo {
		s.pool.record(route{}, note)
	}
	if s.pool.options.Changed != nil {
		s.pool.options.Changed(s.endpoint.Local || controllerToo)
	}
}

func (s *session) noteJob(id string, deadline time.Time) {
	s.pool.record(s.route, func(c *changes) {
		if c.jobs == nil {
			c.jobs = map[string]time.Time{}
		}
		c.jobs[id] = deadline
	})
}

func (s *session) noteJobEnd(id string) {
	s.pool.record(s.route, func(c *changes) { delete(c.jobs, id) })
}

func (p *Pool) record(r route, edit func(*changes)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit(&p.anywhere)
	edit(&p.machineNamed(r.host).changes)
	c := p.connections[r]
	if c != nil && c.machine != nil {
		edit(&c.machine.changes) // the name may have led elsewhere since
	}
	if c != nil && c.system != nil {
		edit(&c.system.changes)
	}
	if r.isController() {
		edit(&p.ownSystem.changes)
	}
}

// changedSince reports whether a task may have changed something within a reach of a machine.
// The controller is always within reach, because its tasks can run ssh or rsync themselves.
func (p *Pool) changedSince(then time.Time, reach wire.Reach, m *machine, t task) bool {
	if reach == wire.Nowhere {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if reach == wire.Anywhere {
		return p.anywhere.since(then, t)
	}
	return p.machineNamed("").changes.since(then, t) || m != nil && m.changes.since(then, t)
}

// jumpHostChanged reports whether a task may have changed a jump host, or the controller.
func (p *Pool) jumpHostChanged(address string, since time.Time) bool {
	p.mu.Lock()
	m := p.byAddress[address]
	p.mu.Unlock()
	return p.changedSince(since, wire.OnTheHost, m, task{began: time.Now()})
}
