package module

import (
	"context"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/shadow"
	"hoist/runner/internal/protocol/wire"
)

func init() { DefineInternal(wire.Obscure, obscure) }

// Machine runs requests on the machine of this process: for real, or for a preview on its shadow.
type Machine struct {
	real    host.Host
	shadow  *shadow.Shadow
	tickets tickets
}

// NewMachine returns a machine whose shadow holds no change.
func NewMachine() *Machine {
	real := host.Real() //nolint:forbidigo // here the calls get their host
	return &Machine{real: real, shadow: shadow.New(real)}
}

// StartedBy tells the shadow how this process came to be. Call it before Run.
func (m *Machine) StartedBy(how wire.Session, origin shadow.Origin) { m.shadow.StartedBy(how, origin) }

// Run is the function Run for a request that may be part of a preview, or of reading ahead.
func (m *Machine) Run(ctx context.Context, request wire.Request, peer wire.Peer) *value.Map {
	switch {
	case request.Module == wire.Probes:
		return m.runProbes(ctx, request)
	case request.Watched:
		return m.runWatched(ctx, request, peer)
	case request.Preview == nil:
		return RunOn(ctx, m.real, request, peer)
	}
	return m.shadow.Run(request.Preview, func(on host.Host) *value.Map { return RunOn(ctx, on, request, peer) })
}

func obscure(c *host.Call) (any, error) {
	for _, path := range value.Strs(c.Args.At("paths")) {
		c.Obscure(c.ExpandPath(path))
	}
	return nil, nil
}
