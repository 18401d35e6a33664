package conn

import (
	"context"

	"hoist/runner/internal/conn/link"
)

// machine is what the connections to one name in the inventory, or to one address, have in common. The pool's lock guards it.
type machine struct {
	// name is that of the first host to reach it, and shadow is nil until a preview has.
	name    string
	shadow  *shadowCopy
	changes changes
	// connections are those that have logged in, and take new work.
	connections map[*connection]struct{}
	// shared is set once there is a second login user, or a guest. Until then nobody is in anybody's way.
	shared    bool
	firstUser string
}

// machineNamed needs p.mu. The controller's name is empty.
func (p *Pool) machineNamed(host string) *machine {
	m := p.byName[host]
	if m == nil {
		m = &machine{name: host, connections: map[*connection]struct{}{}}
		p.byName[host] = m
	}
	return m
}

// join finds the machine that a connection has reached.
func (c *connection) join(via link.Link) {
	p := c.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	c.user = c.route.user
	if login, isLogin := via.(link.Login); isLogin {
		c.login, c.user = login, login.User()
		if known := p.byAddress[login.Address()]; known != nil {
			p.byName[c.route.host] = known
		} else if login.Address() != "" {
			p.byAddress[login.Address()] = p.machineNamed(c.route.host)
		}
	}
	m := p.machineNamed(c.route.host)
	if m.firstUser == "" {
		m.firstUser = c.user
	}
	m.shared = m.shared || c.user != m.firstUser
	c.machine = m
	if p.connections[c.route] == c {
		m.connections[c] = struct{}{}
		c.startIdleTimer() // the task that wanted it may have given up
	}
}

// makeWay ends the idle processes of other users, which under Ansible would not be there: usermod and userdel refuse
// a user who has a process, and umount a folder that one is in. The administrator's agents of the same login user stay.
func (c *connection) makeWay(ctx context.Context, next identity) {
	agents, logins := c.takeObstacles(next)
	for _, a := range agents {
		a.stop(ctx)
	}
	for _, other := range logins {
		other.login.LogOut(ctx)
		other.close()
	}
}

func (c *connection) takeObstacles(next identity) (agents []*agent, logins []*connection) {
	p := c.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if !c.machine.shared {
		return nil, nil
	}
	for other := range c.machine.connections {
		foreign := other.user != c.user
		agents = append(agents, other.takeIdle(func(a *agent) bool {
			return foreign || p.isGuest(a.identity) && a.identity.become.User != next.become.User
		})...)
		if foreign && other.users == 0 && other.login != nil && other.login.Persists() == 0 {
			p.withdraw(other)
			logins = append(logins, other)
		}
	}
	return agents, logins
}
