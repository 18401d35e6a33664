package conn

import (
	"context"
	"time"

	"hoist/runner/internal/protocol/wire"
)

// Target is an agent that a task has started on another machine, and that can take probes. Two for one agent are equal.
type Target struct {
	connection *connection
	agent      *agent
}

// Asked is when probes were sent.
type Asked struct {
	time   time.Time
	moment moment
}

// TargetOf returns the agent that a session's next request would go to, if that is running.
func (p *Pool) TargetOf(of Session) (Target, bool) {
	s, isOurs := of.(*session)
	if !isOurs || s.endpoint.Local {
		return Target{}, false
	}
	p.mu.Lock()
	c := p.connections[s.route]
	var a *agent
	if c != nil {
		a = c.agents[s.identity]
	}
	p.mu.Unlock()
	if a == nil || !a.Opened() || a.Broken() || a.Resource.Overdue() {
		return Target{}, false
	}
	timed := a.Resource.SudoMayLimit && (s.identity.become.SetsTimeout() || c.sudoIsTimed.Load())
	return Target{c, a}, !timed && !c.missedChange(a, task{began: time.Now()})
}

// Guessed is Session for a task whose turn has not come. It leaves no trace, and its session serves only TargetOf.
func (p *Pool) Guessed(host string, keywords Keywords, vars Variables) (Session, error) {
	s, _, err := p.resolve(host, keywords, vars)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Now is the Asked of probes that are about to be sent.
func (t Target) Now() Asked {
	p := t.connection.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	return Asked{time: time.Now(), moment: p.tick()}
}

// QuietSince reports whether all work within a reach of the target is known to have changed nothing since then.
// The controller is always within reach, and a background job counts until it is known to have ended.
func (t Target) QuietSince(then Asked, reach wire.Reach) bool {
	p := t.connection.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	now := task{began: time.Now()}
	quiet := func(c *changes) bool { return !c.activity.since(then.moment) && !c.since(then.time, now) }
	if reach == wire.Anywhere {
		// The watched requests of other hosts are for the same task, in no order. Waiting for them would make one host's miss all hosts'.
		return quiet(&p.anywhere)
	}
	idle := func(s *system) bool { return s != nil && s.watched == 0 && quiet(&s.changes) }
	return idle(p.ownSystem) && idle(t.connection.system)
}

// Probe returns the answers to as many of the first probes as have one. It starts nothing, and any fault only makes them fewer.
func (t Target) Probe(ctx context.Context, ticket uint64, probes []wire.Probe) []wire.Reply {
	request, err := wire.ProbesRequest(ticket, probes)
	if err != nil || !t.hold() {
		return nil
	}
	c := t.connection
	defer c.pool.release(c)
	defer c.release(t.agent)
	reply, err := t.agent.Resource.Run(ctx, request, wire.Peer{})
	if err != nil {
		return nil
	}
	answers := reply.Answers()
	return answers[:min(len(answers), len(probes))]
}

// hold counts one more user of the agent and its connection, unless either has been given up.
func (t Target) hold() bool {
	c, p := t.connection, t.connection.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.connections[c.route] != c || c.agents[t.agent.identity] != t.agent {
		return false
	}
	c.users++
	t.agent.users++
	return true
}
