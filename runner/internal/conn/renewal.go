package conn

import (
	"context"
	"errors"
	"time"

	"hoist/runner/internal/conn/boot"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

// Ansible gives each task a new session, shell and sudo, and a new login too unless ControlPersist has kept the last.
// This file decides when an agent or a login from before a task cannot stand in for those.
// One that was started after the task began always can, so no task is put off for ever.

// errRenew ends an attempt of which nothing was run, because its agent or its login had to make way for a new one.
var errRenew = errors.New("the agent or its login is out of date")

// An agent this young takes a task without sudo being asked about a timeout, which it counts in whole seconds.
const unaskedAge = 500 * time.Millisecond

// startIdleTimer closes an idle login once ControlPersist has passed. It needs the pool's lock.
func (c *connection) startIdleTimer() {
	if c.login == nil || c.login.Persists() == 0 {
		return
	}
	c.released = time.Now()
	if c.idleTimer != nil {
		c.idleTimer.Reset(c.login.Persists())
		return
	}
	c.idleTimer = time.AfterFunc(c.login.Persists(), func() {
		c.pool.mu.Lock()
		defer c.pool.mu.Unlock()
		if c.users == 0 && time.Since(c.released) >= c.login.Persists() {
			c.pool.retire(c)
		}
	})
}

// loginIsOutdated reports whether ssh would log in again for a task, and perhaps to another effect.
// A task on any host may bear on that: it may change a jump host, a directory service or a firewall.
func (c *connection) loginIsOutdated(ctx context.Context, t task) bool {
	if c.login == nil || c.login.Persists() > 0 || !c.link.Began.Before(t.began) {
		return false
	}
	return c.pool.changedSince(c.link.Began, wire.Anywhere, c.machine, t) || c.login.Moved(ctx)
}

// agentIsOutdated reports whether an agent is known not to do for a task. The agent itself looks at the files that it watches.
func (c *connection) agentIsOutdated(ctx context.Context, s *session, via link.Link, a *agent, t task) bool {
	return a.Began.Before(t.began) && (c.missedChange(a, t) || c.isTimed(ctx, s, via, a, a.Resource))
}

// missedChange reports whether there may have been a change that an agent cannot see.
func (c *connection) missedChange(a *agent, t task) bool {
	// A file that changed while the agent was starting may have been read before that.
	return a.Resource.LastChange.After(a.Began) || c.pool.changedSince(a.Began, a.Resource.Unwatched, c.machine, t)
}

// isTimed reports whether sudo ends the agent after a time. Each task then needs a sudo of its own, to be given all of it.
func (c *connection) isTimed(ctx context.Context, s *session, via link.Link, a *agent, running *boot.Agent) bool {
	method := s.identity.become
	switch {
	case !running.SudoMayLimit:
		return false
	case method.SetsTimeout() || c.sudoIsTimed.Load():
		return true
	case time.Since(running.Ready) < unaskedAge:
		return false
	}
	a.askSudo.Do(func() {
		asking, cancel := context.WithTimeout(ctx, s.stepTimeout())
		defer cancel()
		rules, err := method.ListRules(asking, via, running.Terminal)
		if err != nil || wire.HasSudoTimeout(rules) {
			c.sudoIsTimed.Store(true)
		}
	})
	return c.sudoIsTimed.Load()
}

// replace keeps new work from an agent, which ends when its last user has finished.
func (c *connection) replace(a *agent) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	if c.agents[a.identity] == a {
		delete(c.agents, a.identity)
	}
}
