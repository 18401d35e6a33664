package ahead

import (
	"context"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// Guess adds a host's coming requests to a plan, until that is full. It runs beside the present task, and may outlive it.
type Guess func(ctx context.Context, plan *Plan)

// Session answers from what was read ahead, and otherwise reads ahead beside the request. It serves one attempt at one task.
type Session struct {
	conn.Session
	host *Host
	// share bounds the host's window.
	share int
	reach wire.Reach
	// prepareGuess is called only if probes are to go.
	prepareGuess func() Guess
	flight       *flight
}

// Through puts the host's answers in front of a session. Those that it asks for end with a change within the reach. The caller calls Land.
func (h *Host) Through(session conn.Session, reach wire.Reach, prepareGuess func() Guess) *Session {
	return &Session{Session: session, host: h, share: h.share(), reach: reach, prepareGuess: prepareGuess}
}

// Run is that of conn.Session.
func (s *Session) Run(ctx context.Context, request wire.Request, peer wire.Peer) (wire.Reply, error) {
	if request.Async > 0 || !modspec.Lookup(request.Module).Has(modspec.Probed) {
		return s.Session.Run(ctx, request, peer)
	}
	h := s.host
	if target, running := h.reader.Pool.TargetOf(s.Session); running && ctx.Err() == nil {
		if reply, answered := h.take(target, request); answered {
			return reply, nil
		}
		request.Ticket = s.launch(ctx, target)
	}
	request.Watched = true
	began := h.reader.Now()
	reply, err := s.Session.Run(ctx, request, peer)
	h.window.noteReply(reply.Changed || err != nil, h.reader.Now().Sub(began))
	if s.flight != nil && !reply.ChangedNothing() {
		s.flight.cancel()
	}
	return reply, err
}

func (h *Host) take(target conn.Target, request wire.Request) (wire.Reply, bool) {
	if h.answers.empty() {
		return wire.Reply{}, false
	}
	probe, err := wire.ProbeOf(request)
	if err != nil {
		return wire.Reply{}, false
	}
	reply, answered := h.answers.take(question{target, probe}, h.reader.Now())
	if answered {
		h.window.since.used++
	}
	return reply, answered
}

// launch returns the ticket of the probes that are to follow the request, or 0.
func (s *Session) launch(ctx context.Context, target conn.Target) (ticket uint64) {
	h := s.host
	if s.flight != nil || h.last != nil && !await.Closed(h.last.ended) {
		return 0
	}
	size := min(h.window.next(h.answers.prune(h.reader.Now())), s.share)
	if size == 0 || !target.QuietSince(target.Now(), s.reach) {
		return 0
	}
	ticket = h.reader.tickets.Add(1)
	plan := &Plan{host: h, target: target, size: size, roundTrip: h.window.roundTrip}
	s.flight = startFlight(context.WithoutCancel(ctx), plan, ticket, s.prepareGuess())
	h.last = s.flight
	return ticket
}

// Land waits for the probes that went with the request. The task keeps its fork until then, and the next one finds the agent idle.
func (s *Session) Land(ctx context.Context) {
	f, h := s.flight, s.host
	if f == nil {
		return
	}
	s.flight = nil
	since := &h.window.since
	if !f.await(ctx) {
		since.guessTime = standsFor
		return
	}
	h.last = nil
	since.offered += len(f.plan.probes)
	since.passedOver, since.guessTime = f.plan.passedOver, f.guessTime
	for i, reply := range f.replies {
		h.answers.add(question{f.plan.target, f.plan.probes[i]}, answer{reply, f.asked, f.until, s.reach})
	}
}
