package transport

import (
	"context"
	"errors"
	"time"

	"hoist/runner/internal/transport/boot"
	"hoist/runner/internal/transport/link"
	"hoist/runner/internal/wire"
)

// Ansible gives each task a new session, shell and sudo, and a new login too unless ControlPersist has kept the last.
// This file decides when an agent or a login from before a task cannot stand in for those.
// One that was started after the task began always can, so no task is put off for ever.

// errRenew ends an attempt of which nothing was run, because its agent or its login had to make way for a new one.
var errRenew = errors.New("the agent or its login is out of date")

// An agent this young takes a task without sudo being asked about a timeout, which it counts in whole seconds.
const unaskedAge = 500 * time.Millisecond

// loginIsOutdated reports whether ssh would have logged in again by now, and to another effect.
func (c *connection) loginIsOutdated(ctx context.Context, via link.Link, began time.Time) bool {
	login, lapsed := c.lapsedLogin(via, began)
	return lapsed && (c.changedSinceLogin() || login.Moved(ctx))
}

// lapsedLogin reports whether ssh would have closed the connection before a task.
func (c *connection) lapsedLogin(via link.Link, began time.Time) (login link.Login, lapsed bool) {
	login, isLogin := via.(link.Login)
	if !isLogin || !c.link.began.Before(began) {
		return nil, false
	}
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	return login, c.idleFor >= login.Persists()
}

func (c *connection) changedSinceLogin() bool {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	return c.changed.After(c.link.began)
}

func (c *connection) noteChange(at time.Time) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	if at.After(c.changed) {
		c.changed = at
	}
}

// vet returns errRenew for an agent that is known not to do for a task. The agent itself looks for later changes.
func (c *connection) vet(ctx context.Context, s *session, via link.Link, a *agent, began time.Time) error {
	running := a.resource
	c.noteChange(running.LastChange)
	if _, lapsed := c.lapsedLogin(via, began); lapsed && c.changedSinceLogin() {
		c.pool.discard(c)
		return errRenew
	}
	if !a.began.Before(began) {
		return nil
	}
	// A file that changed while the agent was starting may have been read before that.
	if running.LastChange.After(a.began) || c.isTimed(ctx, s, via, a, running) {
		c.replace(a)
		return errRenew
	}
	return nil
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
		asking, cancel := context.WithTimeout(ctx, s.patience())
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
