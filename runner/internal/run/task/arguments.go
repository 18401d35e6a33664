package task

import (
	"errors"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// arguments renders a task's arguments over its module's defaults.
func (p *pass) arguments(module playbook.Module) (*value.Map, error) {
	written, err := p.writtenArguments(module)
	if err != nil {
		return nil, err
	}
	return p.renderArguments(module, written)
}

// handedDefaults renders the module_defaults of those that a module may hand its work to. Only the host knows which it will.
func (p *pass) handedDefaults(spec *modspec.Spec) *value.Map {
	if spec == nil || spec.HandsTo == nil || p.task.ModuleDefaults == nil {
		return nil
	}
	found := value.NewMap()
	for _, name := range spec.HandsTo {
		module := playbook.Module{Spec: modspec.Lookup(name)}
		args, err := p.layered(p.moduleDefaults(module))
		if err == nil {
			args, err = p.renderArguments(module, args)
		}
		if err != nil {
			found.Set(name, diag.Line(err))
		} else if args.Len() > 0 {
			found.Set(name, args)
		}
	}
	return found
}

func (p *pass) renderArguments(module playbook.Module, written *value.Map) (_ *value.Map, err error) {
	var params []modspec.Param
	if module.Foreign == nil && module.Spec != nil {
		params = module.Spec.Params()
	}
	args := value.NewMap()
	args.Pos = p.task.Args.Pos
	for key, v := range written.All() {
		name := value.Str(key)
		pos := written.PosOf(name)
		if value.HasMarkers(name) && p.task.Args.Has(name) {
			if key, err = p.templar.Resolve(value.Trust(name, pos)); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(params, func(param modspec.Param) bool { return param.Expression && param.Named(name) }) {
			if v, err = p.templar.Resolve(v); errors.Is(err, template.ErrOmitted) {
				continue
			} else if err != nil {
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
func (p *pass) writtenArguments(module playbook.Module) (*value.Map, error) {
	ownSets, own := p.task.ArgsFor(module)
	sets := slices.Concat(p.moduleDefaults(module), ownSets)
	if len(sets) == 0 {
		return own, nil
	}
	written, err := p.layered(sets)
	if err == nil {
		written.Update(own)
	}
	return written, err
}

// layered lays each set of arguments over those before it.
func (p *pass) layered(sets []any) (*value.Map, error) {
	written := value.NewMap()
	for _, set := range sets {
		layer, ok := set.(*value.Map)
		if !ok && set != nil {
			rendered, err := p.templar.Resolve(set)
			if errors.Is(err, template.ErrOmitted) {
				continue
			} else if err != nil {
				return nil, err
			}
			if layer, ok = modspec.ToMap(rendered); !ok && value.Truthy(rendered) {
				return nil, diag.Errorf(p.task.Pos, "the arguments of %s must be a mapping, not a %s", p.task.ActionName(), value.TypeName(rendered))
			}
			if p.templar.Tainted() { // an expression among them must not pass for the project's own
				layer = layer.Clone()
				for key, v := range layer.All() {
					layer.SetKey(key, value.Unsafe{Value: v})
				}
			}
		}
		written.Update(layer)
	}
	return written, nil
}

// moduleDefaults lists the entries that apply: those of groups, then the module's own. An inner entry replaces an outer one whole.
func (p *pass) moduleDefaults(module playbook.Module) []any {
	var groups *value.Map
	var own any
	for _, defaults := range p.task.ModuleDefaults {
		for name, args := range defaults.Fields() {
			if group, isGroup := strings.CutPrefix(name, "group/"); isGroup {
				if finder := p.Loader.Modules; finder != nil && finder.InGroup(group, module) {
					groups = groups.Clone()
					groups.Set(group, args)
				}
			} else if named, _ := p.Loader.FindModule(name, p.task.Context, p.play.Dir, p.task.Pos); named.FullName() == module.FullName() ||
				module.FullName() == modspec.Builtin+"."+strings.TrimPrefix(name, "ansible.legacy.") { // though a plugin hides that name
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

// environment renders the `environment` of every level, as NAME=value.
func (p *pass) environment() ([]string, error) {
	if p.task.Environment == nil {
		return nil, nil
	}
	merged := value.NewMap()
	for _, level := range p.task.Environment {
		written, isMap := level.(*value.Map)
		if !isMap {
			rendered, err := p.environmentValue(level)
			if written, isMap = rendered.(*value.Map); err != nil && !errors.Is(err, template.ErrOmitted) {
				return nil, err
			} else if !isMap && value.Truthy(rendered) {
				p.Events.Emit(&event.Warning{Pos: p.task.Pos, Text: "could not parse environment value, skipping: " + value.Str(level)})
			}
		}
		for name, v := range written.Fields() {
			if v, err := p.environmentValue(v); err == nil {
				merged.Set(name, v)
			} else if !errors.Is(err, template.ErrOmitted) {
				return nil, diag.At(written.PosOf(name), err)
			}
		}
	}
	var pairs []string
	for name, v := range merged.Fields() {
		pairs = append(pairs, name+"="+value.Str(v))
	}
	return pairs, nil
}

// environmentValue leaves out what needs the facts that this very task is to gather.
func (p *pass) environmentValue(v any) (any, error) {
	rendered, err := p.templar.Resolve(v)
	if template.IsUndefined(err) && (p.task.Gathers || p.task.Module.Spec.Has(modspec.NoConnection) || strings.Contains(err.Error(), "ansible_env")) {
		return nil, template.ErrOmitted
	}
	return rendered, err
}
