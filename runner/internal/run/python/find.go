package python

import (
	"errors"
	"fmt"
	"slices"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/python/catalog"
)

// AddPluginRoot implements playbook.ModuleFinder.
func (r *Runtime) AddPluginRoot(dir string) { r.Catalog.AddRoot(dir) }

// AddPlaybookDir implements playbook.ModuleFinder.
func (r *Runtime) AddPlaybookDir(dir string) { r.Catalog.AddPlaybookDir(dir) }

// CollectionsPaths implements playbook.ModuleFinder.
func (r *Runtime) CollectionsPaths() []string {
	return slices.Concat(r.Catalog.View().CollectionDirs, r.Catalog.SiteCollections())
}

// Find implements playbook.ModuleFinder. A short name is tried in the place's collections first.
func (r *Runtime) Find(name string, c *playbook.Context) (playbook.Module, error) {
	for _, candidate := range candidates(name, c.Collections) {
		if module, err := r.find(candidate); err != nil || module.FullName() != "" {
			return module, err
		}
	}
	return playbook.Module{}, nil
}

func candidates(name string, collections []string) []string {
	var names []string
	if collection, _ := catalog.Split(name); collection == "" {
		for _, collection := range collections {
			names = append(names, collection+"."+name)
		}
	}
	return append(names, name)
}

// native returns the module that hoist runs itself for a full name, unless python_modules says not to.
func (r *Runtime) native(fullName string) *modspec.Spec {
	spec := modspec.Lookup(fullName)
	if spec == nil || r.prefersPython(spec) {
		return nil
	}
	return spec
}

func (r *Runtime) isNative(fullName string) bool { return r.native(fullName) != nil }

func (r *Runtime) prefersPython(spec *modspec.Spec) bool {
	return slices.ContainsFunc(r.config.PythonModules, func(name string) bool { return modspec.Lookup(name) == spec })
}

func (r *Runtime) find(name string) (playbook.Module, error) {
	module, err := r.Catalog.Resolve(catalog.Modules, name, r.isNative)
	if _, removed := errors.AsType[*catalog.RemovedError](err); err != nil && !removed {
		return playbook.Module{}, err
	}
	action, actionErr := r.findAction(name, module)
	if action.Path == "" && (err != nil || actionErr != nil) {
		return playbook.Module{}, errors.Join(err, actionErr)
	}
	r.warnOf(module)
	spec := modspec.Lookup(module.Name)
	found := &Module{runtime: r, module: module, action: action}
	switch {
	case spec.Has(modspec.NoConnection) && r.prefersPython(spec):
		return playbook.Module{}, fmt.Errorf("python_modules names %s, which is part of hoist's engine and runs no module", spec.Name)
	case spec.Has(modspec.NoConnection) && action.Path == "":
		// As in Ansible, a library/ cannot replace what never reaches a host.
		return playbook.Module{Spec: spec}, nil
	case module.Path == "" && action.Path == "" && spec != nil && r.prefersPython(spec):
		found.missing = fmt.Errorf("python_modules names %s, but its Python version is not installed: it comes with %s", spec.Name, origin(spec))
	case module.Path == "" && action.Path == "":
		return playbook.Module{Spec: spec}, nil
	}
	// The native module still says how arguments are written, unless the user's own has only its name in common.
	if spec != nil && !r.prefersPython(spec) && !spec.Has(modspec.RunsCommand) {
		spec = nil
	}
	return playbook.Module{Spec: spec, Foreign: found}, nil
}

func origin(spec *modspec.Spec) string {
	if spec.Collection == modspec.Builtin {
		return "ansible-core"
	}
	return "the collection " + spec.Collection
}

// findAction returns the action plugin that runs a task. Ansible's own serves only where the module is not native.
func (r *Runtime) findAction(name string, module catalog.Plugin) (catalog.Plugin, error) {
	if module.Action != "" {
		return r.Catalog.Resolve(catalog.Action, module.Action, nil)
	}
	spec := modspec.Lookup(module.Name)
	stop := r.isNative
	if module.Path != "" && spec != nil && spec.Collection == modspec.Builtin && !spec.Has(modspec.NoConnection) {
		stop = nil
	}
	if collection, short := catalog.Split(name); module.Path != "" && spec == nil && (collection == "" || collection == catalog.Legacy) &&
		module.Name == short && r.Catalog.View().Local(catalog.Action, short) == "" {
		return catalog.Plugin{}, nil // a library/ module, which spares reading ansible-core's metadata
	}
	action, err := r.Catalog.Resolve(catalog.Action, name, stop)
	if action.Path == "" && err == nil && module.Name != action.Name {
		action, err = r.Catalog.Resolve(catalog.Action, module.Name, stop)
	}
	if module.Path == "" {
		r.warnOf(action)
	}
	return action, err
}

// InGroup implements playbook.ModuleFinder.
func (r *Runtime) InGroup(group string, module playbook.Module) bool {
	_, short := catalog.Split(module.FullName())
	return slices.ContainsFunc(r.Catalog.Group(group), func(member string) bool {
		if member == module.FullName() || member == catalog.Legacy+"."+short && short == module.FullName() {
			return true
		}
		resolved, _ := r.Catalog.Resolve(catalog.Modules, member, r.isNative)
		return resolved.Name == module.FullName()
	})
}
