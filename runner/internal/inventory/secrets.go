package inventory

import "hoist/runner/internal/value"

// SourceVars returns the variables that the sources give each group and host.
func (inv *Inventory) SourceVars() []*value.Map {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.graph.allVars()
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

// hideVars makes secrets of the variables of a source that was encrypted. The names of its hosts and groups are none.
func (d *draft) hideVars() {
	for _, vars := range d.allVars() {
		d.options.Loader.Secrets.AddValues(vars)
	}
}
