package module

import (
	"context"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/watched"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// The answers to one set of probes hold about this many bytes at most. The controller keeps them for every host at once.
const maxAnswersSize = 1 << 20

func init() { DefineInternal(wire.Probes, runProbes) }

// runWatched is RunOn, and says in the result if the module did nothing but read.
func runWatched(ctx context.Context, on host.Host, request wire.Request, peer wire.Peer) *value.Map {
	watch := watched.Allowing(on)
	result := RunOn(ctx, watch.Host, request, peer)
	if watch.OnlyRead() {
		result.Set(wire.OnlyReadKey, true)
	}
	return result
}

// runProbes does not wait for a probe that is stuck, as on a dead mount: its task may never run.
func runProbes(c *host.Call) (any, error) {
	var probes []wire.Probe
	if err := wire.Unpack(c.Payload, &probes); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.Ctx, wire.ProbeTime)
	defer cancel()
	answered := make(chan *value.Map, len(probes))
	go answerAll(ctx, c.Host, probes, answered)
	answers := value.NewList()
	for {
		select {
		case answer, more := <-answered:
			if more {
				answers.Items = append(answers.Items, answer)
				continue
			}
		case <-ctx.Done():
		}
		return value.NewMap(wire.AnswersKey, answers), nil
	}
}

// answerAll stops at the first probe that has no answer. That task takes a round trip, which can carry the later ones again.
func answerAll(ctx context.Context, on host.Host, probes []wire.Probe, answered chan<- *value.Map) {
	defer close(answered)
	size := 0
	for _, probe := range probes {
		result := answer(ctx, on, probe)
		size += sizeOf(result)
		if result == nil || size > maxAnswersSize {
			return
		}
		answered <- result
	}
}

// answer returns the result of a request that needs no change, or else nil.
func answer(ctx context.Context, on host.Host, probe wire.Probe) *value.Map {
	request, err := wire.DecodeRequest([]byte(probe))
	if err != nil || !modspec.Lookup(request.Module).Has(modspec.Probed) {
		return nil
	}
	watch := watched.Refusing(on)
	result := RunOn(ctx, watch.Host, request, wire.Peer{}.Complete())
	reply := wire.NewReply(result)
	// A module may go on without the answer of a program that was cut short.
	reply.OnlyRead = watch.OnlyRead() && ctx.Err() == nil
	if !reply.ChangedNothing() {
		return nil
	}
	result.Set(wire.OnlyReadKey, true)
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
