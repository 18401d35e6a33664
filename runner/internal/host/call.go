// Package host is the host as modules see it.
package host

import (
	"context"
	"fmt"
	"slices"

	"hoist/runner/internal/protocol/wire"
)

// Call is one run of a module.
type Call struct {
	Ctx context.Context //nolint:containedctx // a Call lives no longer than its request
	wire.Request
	Peer     wire.Peer
	warnings []string
}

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
