package reviewed

import (
	"slices"
	"sync"
)

// refusals are the hosts on which nothing more may be changed. They hold through all passes. It is safe for concurrent use.
type refusals struct {
	saved *Preview

	mu     sync.Mutex
	causes map[string]error
	// machines leads from a refused host's machine to its name, since a delegate may be given by its address.
	machines map[digest]string
}

func (r *refusals) of(name string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.causes[name]
}

// add returns the host's first cause, which is the one that stays.
func (r *refusals) add(name string, cause error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier := r.causes[name]; earlier != nil {
		return earlier
	}
	r.causes[name] = cause
	if h := r.saved.Hosts[name]; h != nil {
		own := slices.IndexFunc(h.Items, func(it *item) bool { return !it.Delegated && it.Machine != "" && it.Machine != controllerMachine })
		if own >= 0 {
			r.machines[h.Items[own].Machine] = name
		}
	}
	return cause
}

// delegateOf says how a request would work on another host that is refused, or returns "".
func (r *refusals) delegateOf(d *description) string {
	name := d.delegate()
	if name == "" {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.causes[name] == nil {
		name = r.machines[d.machine]
	}
	if name == "" {
		return ""
	}
	return "it is delegated to " + name + ", which is not as it was reviewed"
}
