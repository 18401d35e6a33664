package conn

import (
	"cmp"
	"context"
	"errors"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

// A cancelled module in this process has this long to kill its command, before the run leaves it behind.
const inProcessGrace = 3500 * time.Millisecond

// session is one task's resolved settings. All state is in the pool.
type session struct {
	destination
	pool     *Pool
	route    route
	identity identity
	asyncDir string
}

// notStartedError is the loss of a connection that had been open, before any of the work was sent.
type notStartedError struct{ error }

func (e notStartedError) Unwrap() error { return e.error }

func (s *session) Endpoint() Endpoint { return s.endpoint }
func (s *session) Reset()             { s.pool.reset(s.route) }

func (s *session) Run(ctx context.Context, request wire.Request, peer wire.Peer) (wire.Reply, error) {
	request.AsyncDir = cmp.Or(request.AsyncDir, s.asyncDir)
	t := taskOf(request)
	return withLink(ctx, s, t, func(c *connection, via link.Link) (wire.Reply, error) {
		// A background job must outlive the controller, so it is an agent that starts one.
		if s.endpoint.Local && s.identity.become.Name == "" && s.identity.start.path == "" && request.Async == 0 {
			result, err := s.deliver(ctx, c, &s.pool.controllerHeard, request, func(request wire.Request) (wire.Reply, error) {
				return s.pool.asActivity(s.pool.ownSystem, request, func() (wire.Reply, error) { return s.pool.runInProcess(ctx, request, peer) })
			})
			s.noteOutcome(t, request, result, err)
			return result, err
		}
		return s.runInAgent(ctx, c, via, t, request, peer)
	})
}

// withLink does work over the session's connection. If that turns out to have died while it was idle,
// and none of the work has been sent, it does so once more over a new one.
func withLink[T any](ctx context.Context, s *session, t task, work func(*connection, link.Link) (T, error)) (T, error) {
	try := func() (none T, err error) {
		if err := cmp.Or(ctx.Err(), context.Cause(s.pool.alive)); err != nil {
			return none, err
		}
		c, err := s.pool.connection(ctx, s.route)
		if err != nil {
			return none, err
		}
		defer s.pool.release(c)
		via, err := c.link.Await(ctx)
		if err != nil {
			return none, err
		}
		if c.loginIsOutdated(ctx, t) {
			s.pool.discard(c)
			return none, errRenew
		}
		if !t.harmless {
			c.makeWay(ctx, s.identity)
		}
		return work(c, via)
	}
	tryCurrent := func() (T, error) {
		for {
			result, err := try()
			if !errors.Is(err, errRenew) {
				return result, err
			}
		}
	}
	result, err := tryCurrent()
	if _, again := errors.AsType[notStartedError](err); again {
		return tryCurrent()
	}
	return result, err
}

func (s *session) runInAgent(
	ctx context.Context, c *connection, via link.Link, t task, request wire.Request, peer wire.Peer,
) (wire.Reply, error) {
	a := c.agent(s, via)
	defer c.release(a)
	running, err := a.Await(ctx)
	if err != nil && via.Err() != nil {
		return wire.Reply{}, notStartedError{err}
	} else if err != nil {
		return wire.Reply{}, err
	}
	// A host that went down without a word, and may be back, would have the task count as lost.
	if running.Overdue() {
		s.pool.discard(c)
		return wire.Reply{}, notStartedError{link.Unreachablef("the host stopped answering before the task started")}
	}
	if c.agentIsOutdated(ctx, s, via, a, t) {
		c.replace(a)
		return wire.Reply{}, errRenew
	}
	request.IfCurrent = a.Began.Before(t.began)
	result, err := s.deliver(ctx, c, &a.shadowHeard, request, func(request wire.Request) (wire.Reply, error) {
		return s.pool.asActivity(c.identify(running.System), request, func() (wire.Reply, error) { return running.Run(ctx, request, peer) })
	})
	if errors.Is(err, wire.ErrDeclined) && request.IfCurrent {
		c.replace(a)
		return wire.Reply{}, errRenew
	}
	if result.Outdated {
		c.replace(a)
	}
	s.noteOutcome(t, request, result, err)
	lost, isLost := errors.AsType[*wire.LostError](err)
	if !isLost {
		return result, err
	}
	if errors.Is(lost, wire.ErrSilent) {
		via.Close()
	}
	if !lost.Sent {
		return wire.Reply{}, notStartedError{link.Unreachablef("the connection was lost before the task started: %w", lost)}
	}
	return wire.Reply{}, running.Explain(ctx, lost)
}

func (p *Pool) runInProcess(ctx context.Context, request wire.Request, peer wire.Peer) (wire.Reply, error) {
	done := make(chan *value.Map, 1)
	go func() { done <- p.controller.Run(ctx, request, peer.Complete()) }()
	var result *value.Map
	select {
	case result = <-done:
	case <-ctx.Done():
		select {
		case result = <-done:
		case <-time.After(inProcessGrace):
		}
	}
	err := ctx.Err()
	if err != nil && !request.AnswersCancel {
		return wire.Reply{}, err
	}
	return wire.ReadReply(result), err
}
