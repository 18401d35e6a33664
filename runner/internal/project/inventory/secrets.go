package inventory

import "hoist/runner/internal/base/value"

// SourceVars returns the variables that the sources give each group and host.
func (inv *Inventory) SourceVars() []*value.Map {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.graph.allVars()
}

// IsSourceGroup returns a test for the names of the groups that there are now.
func (inv *Inventory) IsSourceGroup() func(name string) bool {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	names := make(map[string]bool, len(inv.graph.groups))
	for _, in := range inv.graph.groups {
		names[in.name] = true
	}
	return func(name string) bool { return names[name] }
}

// SourceDirs returns the folders beside which the sources keep their group_vars and host_vars.
func (inv *Inventory) SourceDirs() []string { return inv.files.sourceDirs }

func (g *graph) allVars() []*value.Map {
	var all []*value.Map
	for _, in := range g.groups {
		all = append(all, in.vars)
	}
	for _, h := range g.hosts {
		all = append(all, h.vars)
	}
	return all
}

// hideVars makes secrets of the variables of a source that was encrypted. The names of its hosts and groups are none, nor is its path.
func (d *draft) hideVars() {
	for _, vars := range d.allVars() {
		for name, v := range vars.Fields() {
			if name != "inventory_file" && name != "inventory_dir" {
				d.options.Loader.Secrets.AddValues(v)
			}
		}
	}
}
