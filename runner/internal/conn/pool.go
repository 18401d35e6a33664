package conn

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/systemid"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshlink"
	"hoist/runner/internal/module"
	"hoist/runner/internal/project/config"
)

// Only so many hosts are sent the agent at once, so that each is soon done. A slow one gives up its turn.
const (
	maxUploads = 32
	uploadTurn = 3 * time.Second
)

var errPoolClosed = errors.New("the run has ended")

// Pool holds a run's connections, one for each host. It is safe for concurrent use.
type Pool struct {
	config  *config.Config
	options Options
	dialer  *sshlink.Dialer
	hidden  sync.Map // the secrets that options.Secret has been told
	uploads *link.Turns
	limit   fileLimit
	// controller runs the requests that need no agent.
	controller *module.Machine
	// controllerHeard is its shadowUser.heard.
	controllerHeard int

	alive context.Context //nolint:containedctx // connections outlive the tasks that open them
	end   context.CancelCauseFunc

	// mu guards these, the machines, and the agents and counts of every connection. It is never held over I/O.
	mu                sync.Mutex
	connections       map[route]*connection
	byName, byAddress map[string]*machine
	anywhere          changes
	systems           map[string]*system
	ownSystem         *system
	// clock orders activity and probes.
	clock moment
}

// NewPool returns a pool with no connections.
func NewPool(cfg *config.Config, options Options) *Pool {
	p := &Pool{config: cfg, options: options, uploads: link.NewTurns(maxUploads, uploadTurn), connections: map[route]*connection{}}
	p.byName, p.byAddress = map[string]*machine{}, map[string]*machine{}
	p.ownSystem = &system{}
	p.systems = map[string]*system{systemid.Own(): p.ownSystem}
	p.controller = module.NewMachine()
	p.limit.measure()
	p.alive, p.end = context.WithCancelCause(context.Background())
	p.dialer = sshlink.NewDialer(func(text string) { p.emit(&event.Warning{Text: text}) })
	p.dialer.Changed = p.jumpHostChanged
	return p
}

// Close ends every connection. Agents exit by themselves, once their running commands have finished.
func (p *Pool) Close() {
	p.end(errPoolClosed)
	p.mu.Lock()
	open := slices.Collect(maps.Values(p.connections))
	for _, c := range open {
		p.withdraw(c)
	}
	p.mu.Unlock()
	for _, c := range open {
		c.close()
	}
	p.dialer.Close()
}

func (p *Pool) emit(e event.Event) {
	if p.options.Events != nil {
		p.options.Events.Emit(e)
	}
}

func (p *Pool) tracef(format string, args ...any) {
	p.emit(&event.Message{Text: fmt.Sprintf(format, args...), Verbosity: 3})
}

// connection returns the route's connection, which may still be opening. The caller releases it.
func (p *Pool) connection(ctx context.Context, r route) (*connection, error) {
	for {
		if c := p.connectionIfRoom(r); c != nil {
			return c, nil
		}
		if err := p.awaitRoom(ctx); err != nil {
			return nil, err
		}
	}
}

func (p *Pool) connectionIfRoom(r route) *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.connections[r]
	if c != nil && c.link.Broken() {
		p.retire(c)
		c = nil
	}
	if c == nil {
		if !r.isController() && !p.makeRoom() {
			return nil
		}
		c = p.open(r)
	}
	c.users++
	return c
}

func (p *Pool) release(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.users--
	switch {
	case c.users > 0:
	case p.connections[c.route] != c:
		go c.close()
	default:
		c.startIdleTimer()
	}
	p.limit.announce()
}

// retire keeps new work from a connection, which closes when its last user has finished. It needs p.mu.
func (p *Pool) retire(c *connection) {
	if p.connections[c.route] != c {
		return
	}
	p.withdraw(c)
	if c.users == 0 {
		go c.close()
	}
}

// withdraw keeps new work from a connection, and leaves it open. It needs p.mu.
func (p *Pool) withdraw(c *connection) {
	delete(p.connections, c.route)
	if c.machine != nil {
		delete(c.machine.connections, c)
	}
	if c.idleTimer != nil {
		c.idleTimer.Stop()
	}
}

func (p *Pool) discard(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retire(c)
}

func (p *Pool) reset(r route) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.connections[r]; c != nil {
		p.retire(c)
	}
}
