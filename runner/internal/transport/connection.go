package transport

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hoist/runner/internal/transport/boot"
	"hoist/runner/internal/transport/link"
)

// A busy host may be slow to run sudo, so a short timeout for connecting does not apply to it.
const leastPatience = 30 * time.Second

// connection is one link to a host, and the agents that run over it.
type connection struct {
	pool  *Pool
	route route
	link  *opening[link.Link]
	// sudoIsTimed is set once sudo has listed a timeout, or has refused to list its rules.
	sudoIsTimed atomic.Bool

	// The pool's lock guards these.
	users  int
	agents map[identity]*agent
	// released is when its last user left, and idleFor how long it had none before those of now.
	released time.Time
	idleFor  time.Duration
	// changed is the last known change to a file that shapes a login or a session.
	changed time.Time
}

// agent is one user's agent on a connection.
type agent struct {
	*opening[*boot.Agent]
	identity identity
	users    int
	askSudo  sync.Once
}

// open needs p.mu.
func (p *Pool) open(r route) *connection {
	c := &connection{pool: p, route: r, agents: map[identity]*agent{}}
	c.link = startOpening(p.alive, c.dial)
	p.connections[r] = c
	return c
}

func (c *connection) dial(ctx context.Context) (link.Link, error) {
	if c.route.local() {
		return link.Local{}, nil
	}
	target := c.route.ssh
	c.pool.tracef("<%s> ESTABLISH SSH CONNECTION FOR USER: %s", target.Host, cmp.Or(target.User, "None"))
	return c.pool.dialer.Dial(ctx, target, func(ctx context.Context) {
		c.dismiss(ctx, func(a *agent) bool { return a.users == 0 && a.opened() })
	})
}

func (c *connection) close() {
	c.pool.mu.Lock()
	agents := c.agents
	c.agents = map[identity]*agent{}
	c.pool.mu.Unlock()
	c.link.close()
	for _, a := range agents {
		a.close()
	}
}

// agent returns the session's agent, which may still be starting. The caller releases it.
func (c *connection) agent(s *session, via link.Link) *agent {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	a := c.agents[s.identity]
	if a != nil && a.broken() {
		if a.users == 0 {
			go a.close()
		}
		a = nil
	}
	if a == nil {
		start := func(ctx context.Context) (*boot.Agent, error) { return boot.Start(ctx, s.bootSpec(via)) }
		a = &agent{opening: startOpening(c.pool.alive, start), identity: s.identity}
		c.agents[s.identity] = a
	}
	a.users++
	return a
}

func (c *connection) release(a *agent) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	if a.users--; a.users == 0 && c.agents[a.identity] != a {
		go a.close()
	}
}

// dismissGuests ends the agents of ordinary become users before another user's work. usermod and
// userdel refuse a user who has a process, and a process would not see the user's new groups.
func (c *connection) dismissGuests(ctx context.Context, next identity) {
	c.dismiss(ctx, func(a *agent) bool { return c.pool.isGuest(a.identity) && a.identity != next })
}

// dismiss waits for the unwanted agents that are idle to exit. The others go when their work is done.
func (c *connection) dismiss(ctx context.Context, unwanted func(*agent) bool) {
	var idle []*agent
	c.pool.mu.Lock()
	for id, a := range c.agents {
		if unwanted(a) {
			if delete(c.agents, id); a.users == 0 {
				idle = append(idle, a)
			}
		}
	}
	c.pool.mu.Unlock()
	for _, a := range idle {
		if running, err := a.await(ctx); err == nil {
			running.Stop(ctx)
		}
		a.close()
	}
}

func (p *Pool) isGuest(id identity) bool {
	return id.become.Name != "" && !slices.Contains(p.config.AdminUsers, id.become.User)
}

func (s *session) patience() time.Duration { return max(leastPatience, s.route.ssh.Timeout) }

func (s *session) bootSpec(via link.Link) boot.Spec {
	login := s.endpoint.User
	if named, ok := via.(interface{ User() string }); ok {
		login = named.User()
	}
	return boot.Spec{
		Link: via, Local: s.endpoint.Local, LoginUser: login, Become: s.identity.become, Guest: s.pool.isGuest(s.identity),
		Shell: s.identity.shell, Folder: s.identity.folder, SystemFolders: s.pool.config.SystemTmpdirs,
		Patience: s.patience(), Uploads: s.pool.uploads, Prefix: s.identity.start.prefix(),
	}
}
