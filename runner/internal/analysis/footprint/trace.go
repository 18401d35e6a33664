package footprint

import (
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
)

// tracer follows variables through their definitions, for every host.
type tracer struct {
	Reads
	batch   *Batch
	earlier []*Step
	// task is the one whose variables are meant, and scopes holds them for each host, once needed.
	task   *playbook.Task
	scopes []*vars.Scope
}

func (s *Step) tracer() *tracer { return &tracer{batch: s.batch, earlier: s.earlier(), task: s.Task} }

func (t *tracer) moveTo(task *playbook.Task) { t.task, t.scopes = task, nil }

func (t *tracer) follow(e Expression) {
	own := ""
	if e.SeesResult {
		own = t.task.Register
	}
	t.absorb(t.batch.Vars.Templates.Analyze(e.Value, e.Form == Bare), own)
}

// absorb adds what a template reads, but for the variable named own.
func (t *tracer) absorb(analysis template.Analysis, own string) {
	if analysis.Opaque || len(analysis.Errors) > 0 {
		t.Opaque = "a template whose variables cannot be told"
	}
	if analysis.Loads {
		t.OtherFiles = "a template that includes another"
	}
	for _, use := range analysis.Uses {
		t.plugin(use)
	}
	for _, name := range analysis.Variables {
		if t.isLoopVar(name) {
			t.item = true
		} else if name != own {
			t.addName(name)
		}
	}
}

func (t *tracer) isLoopVar(name string) bool {
	loop := t.task.Loop
	return loop != nil && (loop.Var == nil && name == "item" || loop.Var == name || loop.IndexVar == name || name == "ansible_loop")
}

func (t *tracer) addName(name string) {
	if slices.Contains(t.Variables, name) {
		return
	}
	t.Variables = append(t.Variables, name)
	switch name {
	case "hostvars":
		t.Hostvars = true
	case "vars":
		t.Opaque = name
	case "inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts":
		t.PerHost = "it reads " + name
	default:
		t.followVariable(name)
	}
}

func (t *tracer) followVariable(name string) {
	if slices.Contains(roleLists, name) {
		t.Opaque = name
	}
	values, everywhere := t.definitions(name)
	if len(values) > 1 || !everywhere && (len(values) > 0 || isFact(name)) {
		t.PerHost = "it reads " + name + ", which may differ between hosts"
	}
	for _, earlier := range t.earlier {
		if !earlier.Task.Module.Spec.Has(modspec.SetsFacts) || !t.batch.Overridable(name) {
			continue
		}
		sets := earlier.Sets()
		if v, ok := sets.unrendered.Get(name); ok {
			values = append(values, v)
		} else if sets.Anything {
			t.Opaque = "what " + earlier.Label() + " brings"
		}
	}
	for _, v := range values {
		t.follow(Expression{Value: v})
	}
}

// definitions returns the distinct values that the hosts have for a name, and whether all have one.
func (t *tracer) definitions(name string) (values []any, everywhere bool) {
	for _, host := range t.batch.Hosts[len(t.scopes):] {
		scope, err := t.batch.Play.TaskScope(host, t.task)
		if err != nil {
			t.Opaque, t.PerHost = "variables that do not load", "its variables do not load"
			return nil, false
		}
		t.scopes = append(t.scopes, scope)
	}
	everywhere = true
	for _, scope := range t.scopes {
		v, ok := scope.Defined(name)
		everywhere = everywhere && ok
		if ok && (len(values) == 0 || !identical(values[len(values)-1], v)) {
			values = append(values, v)
		}
	}
	if !t.scopes[0].FilesLoaded() && t.batch.Overridable(name) {
		t.Opaque, t.PerHost = "vars_files that are named by facts", "its vars_files are named by facts"
	}
	return values, everywhere
}

func identical(a, b any) bool {
	switch a := a.(type) {
	case value.Unsafe:
		other, ok := b.(value.Unsafe)
		return ok && identical(a.Value, other.Value)
	case *value.Map, *value.List:
		if a == b {
			return true
		}
	}
	return value.Equal(a, b)
}
