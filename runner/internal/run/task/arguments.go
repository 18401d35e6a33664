package task

import (
	"errors"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// arguments renders a task's arguments over its module's defaults.
func (it *item) arguments(module playbook.Module) (*value.Map, error) {
	written, err := it.writtenArguments(module)
	if err != nil {
		return nil, err
	}
	return it.renderArguments(module, written)
}

// handedDefaults renders the module_defaults of those that a module may hand its work to. Only the host knows which it will.
func (it *item) handedDefaults(spec *modspec.Spec) *value.Map {
	if spec == nil || spec.HandsTo == nil || it.task.ModuleDefaults == nil {
		return nil
	}
	found := value.NewMap()
	for _, name := range spec.HandsTo {
		module := playbook.Module{Spec: modspec.Lookup(name)}
		args, err := it.layered(it.moduleDefaults(module))
		if err == nil {
			args, err = it.renderArguments(module, args)
		}
		if err != nil {
			found.Set(name, diag.Line(err))
		} else if args.Len() > 0 {
			found.Set(name, args)
		}
	}
	return found
}

func (it *item) renderArguments(module playbook.Module, written *value.Map) (_ *value.Map, err error) {
	var params []modspec.Param
	if module.Foreign == nil && module.Spec != nil {
		params = module.Spec.Params()
	}
	args := value.NewMap()
	args.Pos = it.task.Args.Pos
	for key, v := range written.All() {
		name := value.Str(key)
		pos := written.PosOf(name)
		if value.HasMarkers(name) && it.task.Args.Has(name) {
			key, err = it.templar.Resolve(value.Trust(name, pos))
			if err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(params, func(param modspec.Param) bool { return param.Expression && param.Named(name) }) {
			v, err = it.templar.Resolve(v)
			if errors.Is(err, template.ErrOmitted) {
				continue
			}
			if err != nil {
				return nil, diag.At(pos, err)
			}
		}
		args.SetKey(key, v)
		if pos.Line != args.Pos.Line && pos.Known() {
			args.SetPos(name, pos)
		}
	}
	return args, nil
}

// writtenArguments lays the task's own arguments over those of its templates, and those over module_defaults.
func (it *item) writtenArguments(module playbook.Module) (*value.Map, error) {
	ownSets, own := it.task.ArgsFor(module)
	sets := slices.Concat(it.moduleDefaults(module), ownSets)
	if len(sets) == 0 {
		return own, nil
	}
	written, err := it.layered(sets)
	if err == nil {
		written.Update(own)
	}
	return written, err
}

// layered lays each set of arguments over those before it.
func (it *item) layered(sets []any) (*value.Map, error) {
	written := value.NewMap()
	for _, set := range sets {
		layer, err := it.argumentSet(set)
		if err != nil {
			return nil, err
		}
		written.Update(layer)
	}
	return written, nil
}

// argumentSet returns a set of arguments as a mapping, which a template may give.
func (it *item) argumentSet(set any) (*value.Map, error) {
	if written, isMap := set.(*value.Map); isMap || set == nil {
		return written, nil
	}
	rendered, err := it.templar.Resolve(set)
	if errors.Is(err, template.ErrOmitted) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	layer, isMap := modspec.ToMap(rendered)
	if !isMap && value.Truthy(rendered) {
		return nil, diag.Errorf(it.task.Pos, "the arguments of %s must be a mapping, not a %s", it.task.ActionName(), value.TypeName(rendered))
	}
	if it.templar.Tainted() { // an expression among them must not pass for the project's own
		layer = layer.Clone()
		for key, v := range layer.All() {
			layer.SetKey(key, value.Unsafe{Value: v})
		}
	}
	return layer, nil
}

// moduleDefaults lists the entries that apply: those of groups, then the module's own. An inner entry replaces an outer one whole.
func (it *item) moduleDefaults(module playbook.Module) []any {
	finder := it.runner.Loader.Modules
	var groups *value.Map
	var own any
	for _, defaults := range it.task.ModuleDefaults {
		for name, args := range defaults.Fields() {
			group, isGroup := strings.CutPrefix(name, "group/")
			switch {
			case isGroup && finder != nil && finder.InGroup(group, module):
				groups = groups.Clone()
				groups.Set(group, args)
			case !isGroup && it.namesModule(name, module):
				own = args
			}
		}
	}
	var sets []any
	for _, args := range groups.All() {
		sets = append(sets, args)
	}
	if own != nil {
		sets = append(sets, own)
	}
	return sets
}

// namesModule reports whether a key of module_defaults means the module. A builtin's name does, even where a plugin hides it.
func (it *item) namesModule(name string, module playbook.Module) bool {
	named, _ := it.runner.Loader.FindModule(name, it.task.Context, it.job.Play.Dir, it.task.Pos)
	builtin := modspec.Builtin + "." + strings.TrimPrefix(name, "ansible.legacy.")
	return module.FullName() == named.FullName() || module.FullName() == builtin
}
