package vars

import (
	"slices"
	"sync"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory"
)

// Host holds the facts of one host, and the variables that tasks have set for it.
type Host struct {
	Name    string
	manager *Manager

	mu sync.RWMutex
	// included is what include_vars set, and set is what set_fact and register did. Both change in place, under mu.
	included includedVars
	set      *value.Map
	facts    *facts
	listed   *listing
}

// listing is a host's place in the inventory, as of one generation.
type listing struct {
	generation int64
	folders    []string
	host       *inventory.Host
	layers     []*value.Map
}

func (h *Host) listing(folders []string) (*listing, error) {
	generation := h.manager.generation.Load()
	h.mu.RLock()
	listed := h.listed
	h.mu.RUnlock()
	if listed != nil && listed.generation == generation && slices.Equal(listed.folders, folders) {
		return listed, nil
	}
	listed = &listing{generation: generation, folders: folders, host: h.manager.Inventory.Host(h.Name)}
	if listed.host == nil {
		listed.host = &inventory.Host{Name: h.Name}
	}
	var err error
	listed.layers, err = h.manager.Inventory.Layers(listed.host, folders)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	h.listed = listed
	h.mu.Unlock()
	return listed, nil
}

// Set stores variables at the rank of set_fact and register.
func (h *Host) Set(vars *value.Map) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.set == nil {
		h.set = value.NewMap()
	}
	h.set.Update(vars)
}

// Include stores variables at the rank of include_vars. It may keep vars, which must not change.
func (h *Host) Include(vars *value.Map) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.manager.merges() {
		h.included.merge(vars)
	} else {
		h.included.add(vars)
	}
}

// SetByTask reports whether a task has set the variable for this host.
func (h *Host) SetByTask(name string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.set.Has(name) || h.included.has(name)
}
