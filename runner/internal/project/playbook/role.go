package playbook

import (
	"slices"

	"hoist/runner/internal/base/value"
)

// Role is one use of a role, with the parameters of that use.
type Role struct {
	Name, Collection, Path string
	// Parent is the role that depends on this one, or includes it.
	Parent *Role
	// Identity is equal for uses that count as the same, of which a host runs one unless AllowDuplicates.
	Identity        string
	AllowDuplicates bool
	// Public roles show their variables to the whole play.
	Public bool
	// Inside is what the role's own tasks see; Exported what the play sees of a public role.
	Inside, Exported Layers

	defaults, fileVars, keywordVars, params *value.Map
	needed                                  []*Role
}

// Layers are a role's variables at their three ranks. Each list runs from the lowest precedence up.
type Layers struct{ Defaults, Vars, Params []*value.Map }

// FullName is the name with its collection, if it has one.
func (r *Role) FullName() string {
	if r.Collection != "" {
		return r.Collection + "." + r.Name
	}
	return r.Name
}

// AllDependencies lists the roles that this one needs, deepest first. One that several paths lead to is listed for the first,
// which orders its variables' names, and for the last, which ranks their values. The list is shared: do not change it.
func (r *Role) AllDependencies() []*Role { return slices.Clip(r.needed) }

// neededBy returns AllDependencies for a role with these direct ones.
func neededBy(dependencies []*openRole) []*Role {
	var all []*Role
	for _, dependency := range dependencies {
		all = append(append(all, dependency.needed...), dependency.Role)
	}
	first, last := map[string]int{}, map[string]int{}
	for i, role := range all {
		if _, met := first[role.Identity]; !met {
			first[role.Identity] = i
		}
		last[role.Identity] = i
	}
	var kept []*Role
	for i, role := range all {
		if i == first[role.Identity] || i == last[role.Identity] {
			kept = append(kept, role)
		}
	}
	return kept
}

// stack works out the role's layers: those of its dependencies, of the roles that led to it, and its own.
func (r *Role) stack() {
	var chain []*Role
	for parent := r.Parent; parent != nil; parent = parent.Parent {
		chain = append(chain, parent)
	}
	slices.Reverse(chain)
	var inside, exported Layers
	for _, parent := range chain {
		inside.Defaults = append(inside.Defaults, parent.defaults)
		inside.Vars = append(inside.Vars, parent.keywordVars, parent.fileVars)
		inside.Params = append(inside.Params, parent.params)
	}
	for _, dependency := range r.needed {
		exported.Defaults = append(exported.Defaults, dependency.defaults)
		exported.Vars = append(exported.Vars, dependency.fileVars)
	}
	r.Inside = Layers{
		Defaults: stacked(exported.Defaults, inside.Defaults, r.defaults),
		Vars:     stacked(inside.Vars, exported.Vars, r.fileVars, r.keywordVars),
		Params:   stacked(nil, inside.Params, r.params),
	}
	r.Exported = Layers{Defaults: stacked(nil, exported.Defaults, r.defaults), Vars: stacked(nil, exported.Vars, r.fileVars)}
}

// stacked lists the maps that are not empty.
func stacked(low, high []*value.Map, top ...*value.Map) []*value.Map {
	return layered(nil, slices.Concat(low, high, top)...)
}
