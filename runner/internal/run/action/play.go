package action

import (
	"time"

	"hoist/runner/internal/base/value"
)

// Play is what an action may know of its play as a whole, beyond its own host and batch.
type Play interface {
	// Hosts lists those that are still in the play, the hosts of later batches too.
	Hosts() []string
	// ArgumentsOf renders the task's arguments for any host. They are nil if the task's condition does not hold there.
	ArgumentsOf(host string) (*value.Map, error)
	// Sees reports whether the play's own keywords can see a variable. Those of the inventory they cannot.
	Sees(variable string) (bool, error)
	// Sets reports whether the play has the keyword serial, or max_fail_percentage.
	Sets(keyword string) bool
	// Keep returns the value that is kept under a key until the play ends, which is fresh if there was none.
	Keep(key string, fresh any) any
	// RunName names the run as its record does.
	RunName() string
	// LockTimeout is how long the run waits for a lock on the controller.
	LockTimeout() time.Duration
	// Progress shows, on a terminal, how far the task is.
	Progress(note string)
}
