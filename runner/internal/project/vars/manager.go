// Package vars gives variables their precedence, as layers that are looked through and never copied.
package vars

import (
	"sync"
	"sync/atomic"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory"
)

// FactCache keeps facts between runs.
type FactCache interface {
	Load(host string) (*value.Map, error)
	Save(host string, facts *value.Map) error
	Clear(host string) error
}

// Manager holds the variables that outlive a play. It is safe for concurrent use.
type Manager struct {
	Config    *config.Config
	Inventory *inventory.Inventory
	Files     *yaml.Loader
	Templates *template.Engine
	Events    event.Sink
	// Extra holds -e. Run holds the variables that describe the command line, such as ansible_check_mode.
	Extra, Run *value.Map
	// Connections names the ways to reach a host. No fact sets the ansible_NAME_* variables of one.
	Connections []string
	// Cache may be nil.
	Cache FactCache
	// HostTimeout bounds each call of a lookup, if it is not zero.
	HostTimeout time.Duration

	hosts      sync.Map // name -> *Host
	generation atomic.Int64
	varsFiles  tree.Memo[*value.Map]
}

// Host returns the state of the host with this name, whether or not the inventory lists it.
func (m *Manager) Host(name string) *Host {
	known, ok := m.hosts.Load(name)
	if !ok {
		known, _ = m.hosts.LoadOrStore(name, &Host{Name: name, manager: m})
	}
	host, _ := known.(*Host)
	return host
}

// InventoryChanged makes hosts read their inventory variables again.
func (m *Manager) InventoryChanged() { m.generation.Add(1) }
