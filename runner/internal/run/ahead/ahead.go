// Package ahead is a cache in front of the agents. A request that has to go to a host takes probes for the coming ones along,
// and a later request that equals a probe is answered with no round trip, if nothing can have changed meanwhile.
//
// It renders nothing and knows no task: a Guess gives it the coming requests. docs/reading-ahead.md has the rules.
package ahead

import (
	"sync"
	"sync/atomic"
	"time"

	"hoist/runner/internal/conn"
)

// Reader serves one run. It is safe for concurrent use.
type Reader struct {
	Pool *conn.Pool
	// Now is the clock by which answers age and guesses are timed.
	Now func() time.Time

	hosts   sync.Map // name -> *Host
	tickets atomic.Uint64
	// reading counts the hosts that have run a probed module in their batch, and have not left it.
	reading atomic.Int64
}

// Host is what has been read ahead for the tasks of one inventory host. They run one at a time, and only they use the window.
type Host struct {
	reader  *Reader
	answers answers
	window  window
	// counted is set while it is one of the reader's `reading`.
	counted atomic.Bool
	// last is the latest flight. While one that was given up is still under way, there is no other.
	last *flight
	// roles has those that the host has entered in this batch.
	roles sync.Map
}

// Host returns the state of the host with this name.
func (r *Reader) Host(name string) *Host {
	known, ok := r.hosts.Load(name)
	if !ok {
		known, _ = r.hosts.LoadOrStore(name, &Host{reader: r, window: window{size: firstSize}})
	}
	host, _ := known.(*Host)
	return host
}

// Drop ends every answer, and those that are on their way. A nil Reader has none.
func (r *Reader) Drop() { r.Suspend()() }

// Suspend is Drop from now until resume is called.
func (r *Reader) Suspend() (resume func()) {
	if r == nil {
		return func() {}
	}
	return r.Pool.BeginActivity()
}

// Leave forgets what was read for a host that has come to the end of a batch. Its window stays.
func (r *Reader) Leave(name string) {
	if r == nil {
		return
	}
	if known, ok := r.hosts.Load(name); ok {
		host, _ := known.(*Host)
		host.answers.clear()
		host.roles.Clear()
		if host.counted.Swap(false) {
			r.reading.Add(-1)
		}
	}
}

// share is the host's part of mostInAll.
func (h *Host) share() int {
	if !h.counted.Swap(true) {
		h.reader.reading.Add(1)
	}
	return max(leastSize, mostInAll/int(h.reader.reading.Load()))
}

// Enter notes that the host is at a task of a role.
func (h *Host) Enter(role string) {
	if !h.Entered(role) {
		h.roles.Store(role, true)
	}
}

// Entered reports whether Enter has been called for a role in this batch.
func (h *Host) Entered(role string) bool {
	_, entered := h.roles.Load(role)
	return entered
}
