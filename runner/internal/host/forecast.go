package host

import (
	"errors"

	"hoist/runner/internal/protocol/wire"
)

// Forecast is the part of a Host that only a preview's shadow has. It takes what a module knows and the shadow cannot see.
// Modules reach it through the methods of Call, which do nothing on a real host.
//
// A reason completes the sentence "This task ...", as "starts the unit nginx" does.
type Forecast interface {
	Assume(reason string)
	GiveUp(reason string) error
	Obscure(path string)
	VariesAt(path string, what Variance)
	Varies(keys ...string)
	Foresee(change wire.Change)
	// Remember keeps a struct of plain data under a key, for the rest of the preview. Every user's agent gets it, so it holds no secret.
	Remember(key string, note any) error
	// Recall fills in a note, and leaves it as it is if there is none under the key.
	Recall(key string, note any) error
	// Keep is Remember for a text that may hold a secret. Only root, this user and the readers get it.
	Keep(key, text string, readers ...string)
	// Kept returns what Keep was last given. A text that this user may not have makes the result unknown.
	Kept(key string) (text string, found bool)
	// Impersonates reports whether the task's user exists only in the shadow, so that a program would run as root.
	Impersonates() bool
	// ChangedUnder returns a path that earlier tasks change at, below or on the way to any of the paths, or "".
	ChangedUnder(paths ...string) string
}

// HostnameKey is where a Forecast keeps the name that a task would give the running system.
const HostnameKey = "hostname"

// UnforeseenError ends a module at a step that a preview cannot follow. The result is unknown even if the module goes on.
type UnforeseenError struct{ Reason string }

func (e *UnforeseenError) Error() string {
	return "a preview cannot follow this task, which " + e.Reason
}

// IsUnforeseen reports whether err is, or wraps, an *UnforeseenError.
func IsUnforeseen(err error) bool {
	_, is := errors.AsType[*UnforeseenError](err)
	return is
}

// Previewing reports whether the host is a shadow. A module asks only to spare a wait, or to learn what it would otherwise find by doing.
func (c *Call) Previewing() bool { return c.Forecast != nil }

// Assume says that the result holds only if a step succeeds which the preview cannot follow. Later results are then assumed too.
func (c *Call) Assume(reason string) {
	if c.Previewing() {
		c.Forecast.Assume(reason)
	}
}

// Unforeseeable comes before a step that a preview cannot follow, and without which there is no result. There it returns an *UnforeseenError.
func (c *Call) Unforeseeable(reason string) error {
	if c.Previewing() {
		return c.Forecast.GiveUp(reason)
	}
	return nil
}

// Obscure says that a step which the preview cannot follow makes or replaces what is at a path. Whatever needs that is unknown from then on.
func (c *Call) Obscure(path string) {
	if c.Previewing() {
		c.Forecast.Obscure(path)
	}
}

// Varies names the parts of the result that depend on the clock or on chance, as wire.Verdict.Varying does.
func (c *Call) Varies(keys ...string) {
	if c.Previewing() {
		c.Forecast.Varies(keys...)
	}
}

// Foresee lists a change that the shadow's files do not show, such as a mount.
func (c *Call) Foresee(change wire.Change) {
	if c.Previewing() {
		c.Forecast.Foresee(change)
	}
}

// Shadowed reports whether a preview holds a change at or below any of the paths, which a program would not see.
func (c *Call) Shadowed(paths ...string) bool {
	return c.Previewing() && c.Forecast.ChangedUnder(paths...) != ""
}

// Impersonates is Forecast.Impersonates, and false on a real host.
func (c *Call) Impersonates() bool { return c.Previewing() && c.Forecast.Impersonates() }

// Kept is Forecast.Kept. A real host keeps nothing.
func (c *Call) Kept(key string) (text string, found bool) {
	if c.Previewing() {
		return c.Forecast.Kept(key)
	}
	return "", false
}
