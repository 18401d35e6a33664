// Package inventory reads hosts, groups and their variables, and selects hosts by pattern.
package inventory

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/factcache"
)

// Options say what to read, and with what.
type Options struct {
	// Sources are files, folders and comma-separated host lists; a later one beats an earlier one.
	Sources []string
	// Limit is the pattern that Select narrows by. It may name files of patterns as @path.
	Limit  string
	Config *config.Config
	Loader *yaml.Loader
	// Templates, ExtraVars and FactCache serve the constructed and generator plugins. Each may be nil.
	Templates *template.Engine
	ExtraVars *value.Map
	FactCache *factcache.Cache
	// Warn may be nil. It must not call the inventory.
	Warn func(*event.Warning)
	// Plugin has a plugin that is not native read a source. It returns every host and group, with only the variables that
	// it set; or nil, if the plugin does not read such a source; or ErrNoPlugin. It may be nil.
	Plugin func(ctx context.Context, name, source string, earlier Listing) (*Listing, error)
	// HasOwnPlugin reports whether the user has a plugin of a short name, which then hides a native one. It may be nil.
	HasOwnPlugin func(name string) bool
	// VarsPlugins returns the layers of one group or host in dir: those of group_vars or host_vars,
	// and around them those of the user's vars plugins. It may be nil.
	VarsPlugins func(dir string, entity Entity, files []*value.Map) ([]*value.Map, error)
}

// Inventory is safe for concurrent use. What its methods return is shared, and must not be changed.
type Inventory struct {
	options Options
	limit   []string
	// reload reads the sources again, under the context of the run.
	reload func() (*graph, error)

	mutex sync.Mutex
	// allows narrows the limit, if it is not nil.
	allows func(name string) bool
	graph  *graph
	files  *varsFiles
	// edits are the changes made during the run, which outlive a Refresh.
	edits   []func(*graph) (bool, error)
	derived derived
}

// derived holds what is computed from the graph, until that changes.
type derived struct {
	matches   map[string][]*Host
	limited   map[*Host]bool
	groupsVar *value.Map
	hostNames []string
	layers    map[layersKey][]*value.Map
}

// Load reads the sources. As in Ansible, one that cannot be parsed is a warning unless the configuration says otherwise.
func Load(ctx context.Context, options Options) (*Inventory, error) {
	if options.Config == nil {
		options.Config = config.Default()
	}
	if options.Warn == nil {
		options.Warn = func(*event.Warning) {}
	}
	if options.Templates == nil {
		options.Templates = template.New(template.Options{Loader: options.Loader})
	}
	options.Sources = absoluteSources(options.Sources)
	inv := &Inventory{options: options}
	inv.reload = func() (*graph, error) { return readSources(ctx, &inv.options) }
	var err error
	inv.limit, err = splitLimit(options.Limit)
	if err != nil {
		return nil, err
	}
	if err := inv.Refresh(); err != nil {
		return nil, err
	}
	return inv, nil
}

func (o *Options) warnf(pos diag.Pos, format string, args ...any) {
	o.Warn(&event.Warning{Text: fmt.Sprintf(format, args...), Pos: pos})
}

// Refresh reads the sources again, and keeps what AddHost and AddToGroup did.
// Hosts are made anew, so tell them apart by name; the old ones may still be passed to any method.
func (inv *Inventory) Refresh() error {
	fresh, err := inv.reload()
	if err != nil {
		return err
	}
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	for _, edit := range inv.edits {
		// An edit fails only if its host or its groups are no longer as they were, and is then moot.
		_, _ = edit(fresh)
	}
	inv.graph, inv.files, inv.derived = fresh, newVarsFiles(&inv.options), derived{}
	return nil
}

// Sources returns the sources, with paths made absolute.
func (inv *Inventory) Sources() []string { return inv.options.Sources }

// Limit returns the limit as it was given.
func (inv *Inventory) Limit() string { return inv.options.Limit }

// Host returns the named host, or nil. The names of the controller give the implicit localhost if none is listed.
func (inv *Inventory) Host(name string) *Host {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.graph.findHost(name)
}

// Hosts returns the listed hosts in the order of their first mention.
func (inv *Inventory) Hosts() []*Host {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return slices.Clip(inv.graph.hosts)
}

// HostNames returns the names of Hosts. The list is shared: do not change it.
func (inv *Inventory) HostNames() []string {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if inv.derived.hostNames == nil {
		inv.derived.hostNames = slices.Clip(Names(inv.graph.hosts))
	}
	return inv.derived.hostNames
}

// GroupsVar returns the `groups` variable: each group's name, and the names of all hosts in or below it.
func (inv *Inventory) GroupsVar() *value.Map {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	if inv.derived.groupsVar == nil {
		inv.derived.groupsVar = value.NewMap()
		for _, g := range inv.graph.groups {
			inv.derived.groupsVar.Set(g.name, value.Strings(Names(g.members())))
		}
	}
	return inv.derived.groupsVar
}

// GroupNames returns the sorted names of the groups that hold h at any depth, without `all`.
func (inv *Inventory) GroupNames(h *Host) []string {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.graph.groupNames(inv.graph.current(h))
}

// GroupsByRank returns the groups that hold h at any depth: the one whose variables win first, and `all` last.
func (inv *Inventory) GroupsByRank(h *Host) []string {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	var names []string
	for _, in := range slices.Backward(inv.graph.ancestry(inv.graph.current(h))) {
		names = append(names, in.name)
	}
	return append(names, allGroup)
}

// Group is one group's place in the inventory.
type Group struct {
	Name string
	// Hosts and Children are its direct members.
	Hosts    []*Host
	Children []string
	Priority int
}

// Group returns the named group.
func (inv *Inventory) Group(name string) (Group, bool) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	g, ok := inv.graph.groupByName[name]
	if !ok {
		return Group{}, false
	}
	return Group{Name: name, Hosts: slices.Clip(g.directHosts()), Children: g.childNames(), Priority: g.rank()}, true
}

// Names returns the names of hosts.
func Names(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// IsLocalhost reports whether name is one of the names of the controller.
func IsLocalhost(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

func implicitLocalhost(name string) *Host {
	python, err := exec.LookPath("python3")
	if err != nil {
		python = "/usr/bin/python3"
	}
	return &Host{Name: name, Implicit: true, vars: value.NewMap("ansible_python_interpreter", python, "ansible_connection", "local")}
}
