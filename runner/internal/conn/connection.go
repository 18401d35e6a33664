package conn

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hoist/runner/internal/conn/boot"
	"hoist/runner/internal/conn/link"
)

// A busy host may be slow to run sudo, so a short timeout for connecting does not apply to it.
const leastStepTimeout = 30 * time.Second

// connection is one link to a host, and the agents that run over it.
type connection struct {
	pool  *Pool
	route route
	link  *link.Opening[link.Link]
	// sudoIsTimed is set once sudo has listed a timeout, or has refused to list its rules.
	sudoIsTimed atomic.Bool

	// These are set once the link is open. login is nil unless it leads through sshd.
	machine *machine
	login   link.Login
	user    string

	// The pool's lock guards these.
	users  int
	agents map[identity]*agent
	// system is nil until an agent has been given a request.
	system *system
	// released is when its last user left. idleTimer then closes it, as ssh would after ControlPersist.
	released  time.Time
	idleTimer *time.Timer
}

// agent is one user's agent on a connection.
type agent struct {
	*link.Opening[*boot.Agent]
	identity identity
	users    int
	askSudo  sync.Once
	// shadowHeard is shadowUser.heard.
	shadowHeard int
}

// open needs p.mu.
func (p *Pool) open(r route) *connection {
	c := &connection{pool: p, route: r, agents: map[identity]*agent{}}
	c.link = link.StartOpening(p.alive, c.dial)
	p.connections[r] = c
	return c
}

func (c *connection) dial(ctx context.Context) (link.Link, error) {
	via, err := c.route.connector.connect(ctx, c)
	if err != nil {
		return nil, err
	}
	if _, spawns := via.(link.Exec); spawns && !c.route.isController() {
		c.pool.limit.spawns.Store(true)
	}
	c.join(via)
	return via, nil
}

func (c *connection) close() {
	c.pool.mu.Lock()
	agents := c.agents
	c.agents = map[identity]*agent{}
	c.pool.mu.Unlock()
	c.link.Close()
	for _, a := range agents {
		a.Close()
	}
}

// agent returns the session's agent, which may still be starting. The caller releases it.
func (c *connection) agent(s *session, via link.Link) *agent {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	a := c.agents[s.identity]
	if a != nil && a.Broken() {
		if a.users == 0 {
			go a.Close()
		}
		a = nil
	}
	if a == nil {
		start := func(ctx context.Context) (*boot.Agent, error) { return boot.Start(ctx, c.bootSpec(s, via)) }
		a = &agent{Opening: link.StartOpening(c.pool.alive, start), identity: s.identity}
		c.agents[s.identity] = a
		c.machine.shared = c.machine.shared || c.pool.isGuest(s.identity)
	}
	a.users++
	return a
}

func (c *connection) release(a *agent) {
	c.pool.mu.Lock()
	defer c.pool.mu.Unlock()
	a.users--
	if a.users == 0 && c.agents[a.identity] != a {
		go a.Close()
	}
}

// dismissIdle frees the sessions that idle agents hold.
func (c *connection) dismissIdle(ctx context.Context) {
	c.pool.mu.Lock()
	idle := c.takeIdle(func(a *agent) bool { return a.Ended() })
	c.pool.mu.Unlock()
	for _, a := range idle {
		a.stop(ctx)
	}
}

// takeIdle removes the unwanted agents that have no task, for the caller to stop. It needs the pool's lock.
func (c *connection) takeIdle(unwanted func(*agent) bool) (idle []*agent) {
	for id, a := range c.agents {
		if a.users == 0 && unwanted(a) {
			delete(c.agents, id)
			idle = append(idle, a)
		}
	}
	return idle
}

// stop waits for an idle agent to exit.
func (a *agent) stop(ctx context.Context) {
	if a.Opened() {
		a.Resource.Stop(ctx)
	}
	a.Close()
}

func (p *Pool) isGuest(id identity) bool {
	return id.become.Name != "" && !slices.Contains(p.config.AdminUsers, id.become.User)
}

func (s *session) stepTimeout() time.Duration { return max(leastStepTimeout, s.timeout) }

func (c *connection) bootSpec(s *session, via link.Link) boot.Spec {
	return boot.Spec{
		Link: via, Local: s.endpoint.Local, SSH: c.login != nil, LoginUser: c.user,
		Become: s.identity.become, Guest: s.pool.isGuest(s.identity),
		Shell: s.identity.shell, Folder: s.identity.folder, SystemFolders: s.pool.config.SystemTmpdirs,
		StepTimeout: s.stepTimeout(), Uploads: s.pool.uploads, Prefix: s.identity.start.prefix(),
	}
}
