package playbook

import (
	"slices"

	"hoist/runner/internal/base/value"
)

// Role is one use of a role, with the parameters of that use.
type Role struct {
	Name, Collection, Path string
	// Parent is the role that depends on this one, or includes it.
	Parent       *Role
	Dependencies []*Role
	// Identity is equal for uses that count as the same, of which a host runs one unless AllowDuplicates.
	Identity        string
	AllowDuplicates bool
	// Public roles show their variables to the whole play.
	Public bool
	// Inside is what the role's own tasks see; Exported what the play sees of a public role.
	Inside, Exported Layers

	defaults, fileVars, keywordVars, params *value.Map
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

// AllDependencies lists the roles that this one needs, deepest first.
func (r *Role) AllDependencies() []*Role {
	var all []*Role
	for _, dependency := range r.Dependencies {
		all = append(append(all, dependency.AllDependencies()...), dependency)
	}
	return all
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
		inside.Vars = layered(inside.Vars, parent.keywordVars, parent.fileVars)
		inside.Params = layered(inside.Params, parent.params)
	}
	for _, dependency := range r.AllDependencies() {
		exported.Defaults = layered(exported.Defaults, dependency.defaults)
		exported.Vars = layered(exported.Vars, dependency.fileVars)
	}
	inside.Defaults = exported.Defaults
	for _, parent := range chain {
		inside.Defaults = layered(inside.Defaults, parent.defaults)
	}
	r.Inside = Layers{
		Defaults: layered(inside.Defaults, r.defaults),
		Vars:     layered(layered(inside.Vars, exported.Vars...), r.fileVars, r.keywordVars),
		Params:   layered(inside.Params, r.params),
	}
	r.Exported = Layers{Defaults: layered(exported.Defaults, r.defaults), Vars: layered(exported.Vars, r.fileVars)}
}
