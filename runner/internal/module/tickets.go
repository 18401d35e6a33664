package module

import (
	"context"
	"sync"
)

// The probes of a request come soon after it, or never. So a ticket is forgotten once this many more have been seen.
const keptTickets = 1024

// tickets hold probes back until their request has ended. A file that one had open could keep that request from unmounting it.
// Either may arrive first.
type tickets struct {
	mu     sync.Mutex
	ended  map[uint64]chan bool
	recent []uint64
}

// of returns the channel that takes, once, whether a ticket's request has changed nothing.
func (t *tickets) of(ticket uint64) chan bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended == nil {
		t.ended = map[uint64]chan bool{}
	}
	if t.ended[ticket] == nil {
		t.ended[ticket] = make(chan bool, 1)
		t.recent = append(t.recent, ticket)
	}
	if len(t.recent) > keptTickets {
		delete(t.ended, t.recent[0])
		t.recent = t.recent[1:]
	}
	return t.ended[ticket]
}

// await reports whether a ticket's request has ended in time, and has changed nothing.
func (t *tickets) await(ctx context.Context, ticket uint64) bool {
	select {
	case changedNothing := <-t.of(ticket):
		return changedNothing
	case <-ctx.Done():
		return false
	}
}
