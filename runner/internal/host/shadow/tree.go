package shadow

import "hoist/runner/internal/protocol/wire"

// tree holds the files that differ from the real ones. Its methods need the shadow's lock.
type tree struct{}

func newTree() *tree { return &tree{} }

// take adopts an entry that another agent has made.
func (t *tree) take(wire.Entry) {}

// unsent returns the entries that have changed since it was last called.
func (t *tree) unsent() []wire.Entry { return nil }
