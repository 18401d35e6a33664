package inventory

import "slices"

// Clone returns an inventory with the same hosts, groups and limit, which may be changed without changing this one.
func (inv *Inventory) Clone() *Inventory {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	clone := &Inventory{
		options: inv.options, limit: inv.limit, reload: inv.reload, allows: inv.allows,
		graph: inv.graph.clone(), edits: slices.Clone(inv.edits),
	}
	clone.files = newVarsFiles(&clone.options)
	return clone
}

// copier makes one copy of each host and group.
type copier struct {
	hosts  map[*Host]*Host
	groups map[*group]*group
}

func (g *graph) clone() *graph {
	c := copier{hosts: map[*Host]*Host{}, groups: map[*group]*group{}}
	clone := &graph{
		options: g.options, hosts: copies(g.hosts, c.host), groups: copies(g.groups, c.group),
		hostByName: map[string]*Host{}, groupByName: map[string]*group{},
		localhost: c.host(g.localhost), all: c.group(g.all), ungrouped: c.group(g.ungrouped),
	}
	for name, h := range g.hostByName {
		clone.hostByName[name] = c.host(h)
	}
	for name, in := range g.groupByName {
		clone.groupByName[name] = c.group(in)
	}
	return clone
}

func (c copier) host(h *Host) *Host {
	if h == nil || c.hosts[h] != nil {
		return c.hosts[h]
	}
	clone := *h
	c.hosts[h] = &clone
	clone.groups = copies(h.groups, c.group)
	return &clone
}

func (c copier) group(g *group) *group {
	if c.groups[g] != nil {
		return c.groups[g]
	}
	clone := *g
	c.groups[g] = &clone
	clone.hosts, clone.parents, clone.children = copies(g.hosts, c.host), copies(g.parents, c.group), copies(g.children, c.group)
	return &clone
}

func copies[T any](originals []T, copyOf func(T) T) []T {
	var all []T
	for _, original := range originals {
		all = append(all, copyOf(original))
	}
	return all
}
