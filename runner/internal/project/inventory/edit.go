package inventory

import (
	"errors"
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
)

var errEmptyGroup = errors.New("a group's name cannot be empty")

// AddHost adds a host during a run, or gives a known one more groups and variables. The name carries no port: see ParseAddress.
func (inv *Inventory) AddHost(name string, groups []string, vars *value.Map) (changed bool, err error) {
	if name == "" {
		return false, errors.New("a host's name cannot be empty")
	}
	if slices.Contains(groups, "") {
		return false, errEmptyGroup
	}
	return inv.edit(func(g *graph) (bool, error) {
		h, changed := g.host(name, 0)
		if changed {
			h.vars = value.NewMap("inventory_file", nil, "inventory_dir", nil)
			g.all.join(h)
			g.ungrouped.join(h)
		}
		combined := g.options.Config.Combine(h.vars, vars)
		changed = changed || !value.Equal(combined, h.vars)
		h.vars = combined
		for _, groupName := range groups {
			in := g.group(groupName)
			g.settle(in)
			changed = in.join(h) || changed
		}
		return changed, nil
	})
}

// AddToGroup puts a host in a group under the given parents, and makes the groups that are missing.
func (inv *Inventory) AddToGroup(host, group string, parents []string) (changed bool, err error) {
	if group == "" || slices.Contains(parents, "") {
		return false, errEmptyGroup
	}
	return inv.edit(func(g *graph) (bool, error) {
		h := g.findHost(host)
		if h == nil {
			return false, fmt.Errorf("%s cannot be matched in inventory", host)
		}
		in, changed := g.group(group), false
		defer g.settle(in)
		for _, name := range parents {
			parent := g.group(name)
			g.settle(parent)
			adopted, err := parent.adopt(in)
			if err != nil {
				return changed, err
			}
			changed = changed || adopted
		}
		if slices.Contains(reach(h.groups, parentsOf), in) {
			return changed, nil
		}
		return in.join(h), nil
	})
}

func (inv *Inventory) edit(apply func(*graph) (bool, error)) (bool, error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	changed, err := apply(inv.graph)
	if err == nil {
		inv.edits = append(inv.edits, apply)
	}
	if changed || err != nil {
		inv.derived = derived{}
	}
	return changed, err
}
