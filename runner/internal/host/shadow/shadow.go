// Package shadow is the host of a preview. It reads the real machine, and keeps in memory what modules would have done to it.
//
// It is safe by default: a program is run only if its command says that it only reads, and all else that a module might do
// outside the shadow is refused, which makes the result unknown.
package shadow

import (
	"sync"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// Shadow is what a preview would have done to one machine so far. Each agent has a copy, and the controller carries entries between them.
type Shadow struct {
	real host.Host
	// session is empty in the controller's own process, which no login renews.
	session session

	// mu guards all below, and the verdicts of the requests that are running.
	mu    sync.Mutex
	tree  *tree
	notes notes
	texts texts
}

// New returns a shadow that holds no change.
func New(real host.Host) *Shadow {
	return &Shadow{real: real, tree: newTree(), notes: newNotes(), texts: newTexts()}
}

// Run has a request's module run on the shadow, and adds the verdict to its result.
func (s *Shadow) Run(preview *wire.Preview, run func(host.Host) *value.Map) *value.Map {
	s.take(preview.Entries)
	v := s.newView(preview)
	result := run(v.host())
	packed, err := wire.Pack(v.finish())
	if err != nil {
		packed, _ = wire.Pack(wire.Verdict{Certainty: event.Unknown, Reason: "has a verdict that cannot be sent: " + err.Error()})
	}
	result.Set(wire.VerdictKey, value.Bytes(packed))
	return result
}

func (s *Shadow) take(entries []wire.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		if !s.notes.take(entry) && !s.texts.take(entry) {
			s.tree.take(entry)
		}
	}
}
