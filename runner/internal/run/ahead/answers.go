package ahead

import (
	"sync"
	"time"

	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/wire"
)

// standsFor bounds an answer's age, counted from when it was asked for.
const standsFor = 2 * time.Second

// question is a probe, and the agent that it is for.
type question struct {
	target conn.Target
	probe  wire.Probe
}

type answer struct {
	reply wire.Reply
	asked conn.Asked
	until time.Time
	// reach is where a change ends it.
	reach wire.Reach
}

func (a answer) stands(at conn.Target, now time.Time) bool {
	return !now.After(a.until) && at.QuietSince(a.asked, a.reach)
}

// answers holds those that no task has taken. Each serves one request, so two reads of a changing value are two reads.
type answers struct {
	mu sync.Mutex
	// waiting has the oldest first.
	waiting map[question][]answer
}

func (a *answers) add(q question, given answer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.waiting == nil {
		a.waiting = map[question][]answer{}
	}
	a.waiting[q] = append(a.waiting[q], given)
}

func (a *answers) empty() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.waiting) == 0
}

func (a *answers) clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = nil
}

// take returns the oldest answer that stands, and removes it.
func (a *answers) take(q question, now time.Time) (wire.Reply, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, found := range a.waiting[q] {
		if found.stands(q.target, now) {
			a.keep(q, a.waiting[q][i+1:])
			return found.reply, true
		}
	}
	return wire.Reply{}, false
}

// peek returns the answer that would be taken after so many others, and leaves it.
func (a *answers) peek(q question, after int) (wire.Reply, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if all := a.waiting[q]; after < len(all) {
		return all[after].reply, true
	}
	return wire.Reply{}, false
}

// prune removes the answers that no longer stand, and counts the others.
func (a *answers) prune(now time.Time) (standing int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for q, all := range a.waiting {
		for len(all) > 0 && !all[0].stands(q.target, now) {
			all = all[1:]
		}
		a.keep(q, all)
		standing += len(all)
	}
	return standing
}

func (a *answers) keep(q question, rest []answer) {
	if len(rest) == 0 {
		delete(a.waiting, q)
	} else {
		a.waiting[q] = rest
	}
}
