package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/value"
	"hoist/runner/internal/vars"
)

// reading is the variables that something reads, directly or through other variables.
type reading struct {
	names []string
	// opaque names the way by which it may read others too.
	opaque string
	// perHost says why it may differ between hosts.
	perHost string
	lookups bool
}

// tracer follows variables through their definitions, for every host.
type tracer struct {
	*planner
	reading
	earlier []*step
	task    *playbook.Task
	scopes  []*vars.Scope
}

func (p *planner) trace(s *step) *tracer {
	return &tracer{planner: p, earlier: p.steps[:max(s.index, 0)], task: s.Task}
}

// reads returns what running a step reads, the conditions of the includes around it too.
func (p *planner) reads(s *step) *reading {
	if s.reads != nil {
		return s.reads
	}
	t, task := p.trace(s), s.Task
	for _, gate := range s.Gates {
		t.task, t.scopes = gate, nil
		t.conditions(gate.When, "")
	}
	t.task, t.scopes = task, nil
	t.conditions(task.When, "")
	t.conditions(slices.Concat(task.ChangedWhen, task.FailedWhen, task.Until), task.Register)
	for _, v := range slices.Concat(task.ArgSets, task.Environment, []any{task.Action, task.Args, task.Retries, task.Delay, task.Async, task.Poll}) {
		t.follow(v, false, "")
	}
	for _, setting := range task.AllSettings() {
		t.follow(setting.Value, false, "")
	}
	for _, defaults := range task.ModuleDefaults {
		t.follow(defaults, false, "")
	}
	if loop := task.Loop; loop != nil {
		t.follow(loop.Items, false, "")
		t.conditions(loop.BreakWhen, task.Register)
		if loop.Lookup == "vars" || loop.Lookup == "template" {
			t.opaque = "with_" + loop.Lookup
		}
	}
	t.module(task)
	s.reads = &t.reading
	return s.reads
}

// module adds what a module reads besides its rendered arguments.
func (t *tracer) module(task *playbook.Task) {
	spec := task.Module.Spec
	if spec == nil || task.Module.Foreign != nil || spec.Name == "template" || spec.Name == "validate_argument_spec" {
		t.opaque = "the module " + task.ActionName()
		return
	}
	for _, param := range spec.Params() {
		if param.Expression {
			t.follow(task.Args.At(param.Name), true, "")
		}
	}
}

func (t *tracer) conditions(tests []playbook.Condition, own string) {
	for _, test := range tests {
		t.follow(test.Test, true, own)
	}
}

// follow adds the variables that a value reads, but for the one named own.
func (t *tracer) follow(v any, bare bool, own string) {
	analysis := t.Templates.Analyze(v, bare)
	if analysis.Opaque || len(analysis.Errors) > 0 {
		t.opaque = "a template whose variables cannot be told"
	}
	for _, name := range analysis.Lookups {
		if name != "env" {
			t.lookups = true
			if name == "random_choice" || name == "password" || name == "pipe" || name == "lines" {
				t.perHost = "the lookup " + name + " may give each host something else"
			}
		}
	}
	for _, filter := range analysis.Filters {
		if strings.HasSuffix(filter, "random") || strings.HasSuffix(filter, "shuffle") {
			t.perHost = "the filter " + filter + " may give each host something else"
		}
	}
	for _, name := range analysis.Variables {
		if name != own && !slices.Contains(t.names, name) && !t.isLoopVar(name) {
			t.names = append(t.names, name)
			t.variable(name)
		}
	}
}

func (t *tracer) isLoopVar(name string) bool {
	loop := t.task.Loop
	return loop != nil && (loop.Var == nil && name == "item" || loop.Var == name || loop.IndexVar == name || name == "ansible_loop")
}

func (t *tracer) variable(name string) {
	switch name {
	case "hostvars", "vars":
		t.opaque = name
		return
	case "inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts":
		t.perHost = "it reads " + name
		return
	}
	values, everywhere := t.definitions(name)
	if len(values) > 1 || !everywhere && (len(values) > 0 || isFact(name)) {
		t.perHost = "it reads " + name + ", which may differ between hosts"
	}
	for _, earlier := range t.earlier {
		if earlier.Task.Module.Spec.Has(modspec.SetsFacts) && t.overridable(name) {
			// What include_vars reads stays unrendered, and so reads variables when it is used.
			sets := t.sets(earlier)
			if v, ok := sets.lazy.Get(name); ok {
				values = append(values, v)
			} else if sets.anything {
				t.opaque = "what " + earlier.label() + " brings"
			}
		}
	}
	for _, v := range values {
		t.follow(v, false, "")
	}
}

// definitions returns the distinct values that the hosts have for a name, and whether all have one.
func (t *tracer) definitions(name string) (values []any, everywhere bool) {
	for _, host := range t.Hosts[len(t.scopes):] {
		scope, err := t.Play.TaskScope(host, t.task)
		if err != nil {
			t.opaque, t.perHost = "variables that do not load", "its variables do not load"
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
	if !t.scopes[0].FilesLoaded() && t.overridable(name) {
		t.opaque, t.perHost = "vars_files that are named by facts", "its vars_files are named by facts"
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

// varies says why a step may do something else for each host, or returns "".
func (p *planner) varies(s *step) string { return p.differs(p.reads(s), s) }

func (p *planner) differs(r *reading, s *step) string {
	if r.perHost != "" {
		return r.perHost
	}
	for _, earlier := range p.steps[:max(s.index, 0)] {
		sets := p.sets(earlier)
		for _, name := range r.names {
			if p.overridable(name) && (sets.anything || slices.Contains(sets.names, name)) && !p.setsAlike(earlier) {
				return "it reads " + name + ", which " + earlier.label() + " may set for each host"
			}
		}
	}
	if r.opaque != "" && r.opaque != "hostvars" {
		return "it reads " + r.opaque
	}
	return ""
}

// setsAlike reports whether a step gives every host the same variables.
func (p *planner) setsAlike(s *step) bool {
	return s.setup || s.Task.Setting(playbook.RunOnce) == true ||
		s.Task.Kind == playbook.RunsModule && s.Task.Module.Spec.Has(modspec.NoConnection) && !s.guarded && p.varies(s) == ""
}

// known renders a value before the run, or says why it cannot be: it must be the same for every host, and not depend on any task.
func (p *planner) known(s *step, v any) (rendered any, why string) {
	if _, plain := v.(string); plain {
		return v, ""
	}
	t := p.trace(s)
	t.follow(v, false, "")
	switch {
	case t.perHost != "":
		return nil, t.perHost
	case t.opaque != "" || t.lookups:
		return nil, "it depends on what is only known during the run"
	}
	for _, earlier := range t.earlier {
		for _, name := range t.names {
			if p.overridable(name) && slices.Contains(p.sets(earlier).names, name) || p.maySet(earlier, name) {
				return nil, "it reads " + name + ", which " + earlier.label() + " may set"
			}
		}
	}
	scope, err := p.Play.TaskScope(p.Hosts[0], s.Task)
	if err == nil {
		rendered, err = scope.Templar().Resolve(v)
	}
	if err != nil {
		return nil, diag.Line(err)
	}
	return rendered, ""
}
