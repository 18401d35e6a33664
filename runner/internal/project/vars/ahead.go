package vars

import "hoist/runner/internal/base/value"

// Checkpoint returns a function that takes the host back to the variables and facts that it has now.
func (h *Host) Checkpoint() (restore func()) {
	facts := h.currentFacts()
	h.mu.RLock()
	set, included := h.set.Clone(), h.included.clone()
	h.mu.RUnlock()
	return func() {
		h.mu.Lock()
		changed := h.facts != facts
		h.set, h.included, h.facts = set, included, facts
		h.mu.Unlock()
		switch cache := h.manager.Cache; {
		case cache == nil || !changed:
		case facts.raw.Len() == 0:
			h.manager.cacheFault(cache.Clear(h.Name))
		default:
			h.manager.cacheFault(cache.Save(h.Name, facts.raw))
		}
	}
}

// Promise is what a task that ran ahead of its place gives each host when it comes there. In place, the task would have given it
// to all at once. So a host that has got it sees it in the hostvars of those that are still on their way.
type Promise struct {
	Set, Included *value.Map
	fulfilled     map[*Host]bool
}

// NewPromise returns a promise of nothing yet.
func NewPromise() *Promise {
	return &Promise{Set: value.NewMap(), Included: value.NewMap(), fulfilled: map[*Host]bool{}}
}

// Promise records a promise to the given hosts. Its variables must not change from now on.
func (p *Play) Promise(promise *Promise, hosts []*Host) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, host := range hosts {
		promise.fulfilled[host] = false
	}
	p.promises = append(p.promises, promise)
}

// Fulfil records that a host has got what was promised. The promise may be nil.
func (p *Play) Fulfil(promise *Promise, host *Host) {
	if promise != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		promise.fulfilled[host] = true
	}
}

// promised returns the promises that viewer has got, and that host is still to get.
func (p *Play) promised(viewer, host *Host) (owed []*Promise) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, promise := range p.promises {
		got, due := promise.fulfilled[host]
		if due && !got && promise.fulfilled[viewer] && !p.removed[host.Name] {
			owed = append(owed, promise)
		}
	}
	return owed
}
