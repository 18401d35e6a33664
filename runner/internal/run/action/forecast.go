package action

import "hoist/runner/internal/protocol/wire"

// Forecast takes what an action knows of its own steps in a preview. A reason is as for host.Forecast.
type Forecast interface {
	// Assume and GiveUp are those of host.Forecast.
	Assume(reason string)
	GiveUp(reason string) error
	// Varies is that of host.Forecast too.
	Varies(keys ...string)
	// Reads names files or folders of the controller's that the action reads itself. It gives up if an earlier task changes one.
	Reads(paths ...string) error
	// Foresee lists a change that no shadow shows.
	Foresee(change wire.Change)
}

// Previewing reports whether the action must change nothing, and is to foresee what it would do.
func (c *Context) Previewing() bool { return c.Forecast != nil }
