package module

import (
	"context"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/watched"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

const (
	// The answers to one set of probes hold about this many bytes at most. The controller keeps them for every host at once.
	maxAnswersSize = 1 << 20
	// A probe that is cut short has this long to let go of its files.
	probeGrace = 200 * time.Millisecond
)

// runWatched says in the result if the module did nothing but read.
func (m *Machine) runWatched(ctx context.Context, request wire.Request, peer wire.Peer) *value.Map {
	watch := watched.Allowing(m.real)
	result := RunOn(ctx, watch.Host, request, peer)
	changedNothing := noteReading(result, watch.OnlyRead())
	if request.Ticket != 0 {
		m.tickets.of(request.Ticket) <- changedNothing
	}
	return result
}

// noteReading completes the result of a watched module, and reports whether that has changed nothing.
func noteReading(result *value.Map, onlyRead bool) (changedNothing bool) {
	reply := wire.NewReply(result)
	reply.OnlyRead = onlyRead
	if onlyRead {
		result.Set(wire.OnlyReadKey, true)
	}
	return reply.ChangedNothing()
}

// runProbes gives up on a probe that is stuck, as on a dead mount: its task may never run.
func (m *Machine) runProbes(ctx context.Context, request wire.Request) *value.Map {
	answers := value.NewList()
	result := value.NewMap(wire.AnswersKey, answers)
	ctx, cancel := context.WithTimeout(ctx, wire.ProbeTime)
	defer cancel()
	var probes []wire.Probe
	if wire.Unpack(request.Payload, &probes) != nil || !m.tickets.await(ctx, request.Ticket) {
		return result
	}
	answered := make(chan *value.Map, len(probes))
	go m.answerAll(ctx, probes, answered)
	stuck, giveUp := context.WithTimeout(context.WithoutCancel(ctx), wire.ProbeTime+probeGrace)
	defer giveUp()
	for {
		select {
		case answer, more := <-answered:
			if !more {
				return result
			}
			answers.Items = append(answers.Items, answer)
		case <-stuck.Done():
			return result
		}
	}
}

// answerAll stops at the first probe that has no answer. That task takes a round trip, which can carry the later ones again.
func (m *Machine) answerAll(ctx context.Context, probes []wire.Probe, answered chan<- *value.Map) {
	defer close(answered)
	series, size := watched.NewProbes(ctx, m.real), 0
	for _, probe := range probes {
		result := answer(ctx, series, probe)
		size += sizeOf(result)
		if result == nil || size > maxAnswersSize {
			return
		}
		answered <- result
	}
}

// answer returns the result of a request that needs no change, or else nil.
func answer(ctx context.Context, series *watched.Probes, probe wire.Probe) *value.Map {
	request, err := wire.DecodeRequest([]byte(probe))
	spec := modspec.Lookup(request.Module)
	if err != nil || !spec.Has(modspec.Probed) {
		return nil
	}
	watch := series.Next(spec.Has(modspec.ReportsTimes))
	result := RunOn(ctx, watch.Host, request, wire.Peer{}.Complete())
	// A module may go on without the answer of a program that was cut short.
	if !noteReading(result, watch.OnlyRead() && ctx.Err() == nil) {
		return nil
	}
	return result
}

// sizeOf is roughly the bytes that plain data takes on the wire.
func sizeOf(v any) int {
	size := 8
	switch v := v.(type) {
	case string:
		size += len(v)
	case value.Bytes:
		size += len(v)
	case *value.Map:
		for _, item := range v.All() {
			size += sizeOf(item)
		}
	case *value.List:
		for _, item := range v.Items {
			size += sizeOf(item)
		}
	}
	return size
}
