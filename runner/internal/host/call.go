package host

import (
	"context"
	"fmt"
	"slices"

	"hoist/runner/internal/protocol/wire"
)

// Call is one run of a module: the host that it works on, and what the task asks. It serves one goroutine.
type Call struct {
	Ctx context.Context //nolint:containedctx // a Call lives no longer than its request
	Host
	wire.Request
	Peer     wire.Peer
	warnings []string
}

// NewCall returns a call that no task made: it is a real run, with the process's own environment.
func NewCall(ctx context.Context, on Host) *Call { return &Call{Ctx: ctx, Host: on} }

// DryRun returns a copy of the call in check mode, to learn what a step would change.
func (c *Call) DryRun() *Call {
	dry := *c
	dry.Check = true
	return &dry
}

// Warnf adds a warning to the result, once: an edit may be worked out several times.
func (c *Call) Warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// Warnings returns what Warnf has added.
func (c *Call) Warnings() []string { return c.warnings }
