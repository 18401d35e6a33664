package prephase

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
)

// reading is the variables that something reads, directly or through other variables.
type reading struct {
	names []string
	// opaque names the way by which it may read others too.
	opaque string
	// perHost says why it may differ between hosts, and chance names the plugin by which it may differ each time.
	perHost, chance string
	// item is set if it reads a loop's variables.
	lookups, hostvars, item bool

	// files are those of the controller that it is known to read. looks names a plugin that reads others, and acts one that may do anything.
	files       []source
	looks, acts string
	// gate says how the condition of an include around it reads the controller.
	gate string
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
		t.task, t.scopes = gate.Task, nil
		t.conditions(gate.When, "")
	}
	t.gate = cmp.Or(t.acts, t.looks)
	if len(t.files) > 0 {
		t.gate = "the lookup file"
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
		for _, v := range []any{loop.Label, loop.Pause} {
			t.follow(v, false, "")
		}
		if loop.Lookup != "" {
			t.plugin(template.Use{Kind: template.LookupPlugin, Name: loop.Lookup})
		}
		if slices.Contains([]string{"template", "varnames", "vars"}, loop.Lookup) {
			t.opaque = "with_" + loop.Lookup
		}
	}
	if task.Kind == playbook.RunsModule {
		t.module(s)
	}
	found := t.reading // apart from the tracer, which holds a scope for each host
	s.reads = &found
	return s.reads
}

// module adds what a module reads besides its rendered arguments.
func (t *tracer) module(s *step) {
	task, spec := s.Task, s.Task.Module.Spec
	switch s.native() {
	case "", "validate_argument_spec":
		t.opaque = "the module " + task.ActionName()
		return
	case "template":
		for _, name := range t.sketches(s, s.argument("src")) {
			t.templateFile(s, name)
		}
	case "include_vars":
		for _, name := range t.sketches(s, cmp.Or(s.argument("file"), s.argument("dir"))) {
			t.files = append(t.files, t.search(task, "vars", name))
		}
	}
	for _, param := range spec.Params() {
		if param.Expression {
			t.follow(task.Args.At(param.Name), true, "")
		}
	}
}

// templateFile adds what the file of a template task reads, if that is sure to be the one which the task will find.
func (t *tracer) templateFile(s *step, name string) {
	path, info := template.Locate(s.Task.SearchPath(t.Play.Dir), "templates", name)
	scope, err := t.Play.TaskScope(t.Hosts[0], s.Task)
	ownMarkers := slices.ContainsFunc(s.Task.Args.Keys(), func(key string) bool { return strings.HasSuffix(key, "_string") })
	if err != nil || info == nil || ownMarkers {
		t.opaque = "a template file that is not known before the run"
		t.looks = t.opaque
		return
	}
	if t.rewriter(s.index, t.absolute(path)) != nil {
		t.opaque = "a template file that an earlier task may update"
	}
	t.absorb(scope.Templar().AnalyzeFile(path, template.FileOptions{}), "ansible_managed")
}

func (t *tracer) conditions(tests []playbook.Condition, own string) {
	for _, test := range tests {
		t.follow(test.Test, true, own)
	}
}

// follow adds the variables that a value reads, but for the one named own.
func (t *tracer) follow(v any, bare bool, own string) {
	t.absorb(t.Templates.Analyze(v, bare), own)
}

func (t *tracer) absorb(analysis template.Analysis, own string) {
	if analysis.Opaque || len(analysis.Errors) > 0 {
		t.opaque = "a template whose variables cannot be told"
	}
	if analysis.Loads {
		t.looks = "a template that includes another"
	}
	for _, use := range analysis.Uses {
		t.plugin(use)
	}
	for _, name := range analysis.Variables {
		if t.isLoopVar(name) {
			t.item = true
		} else if name != own {
			t.name(name)
		}
	}
}

func (t *tracer) name(name string) {
	if !slices.Contains(t.names, name) {
		t.names = append(t.names, name)
		t.variable(name)
	}
}

func (t *tracer) isLoopVar(name string) bool {
	loop := t.task.Loop
	return loop != nil && (loop.Var == nil && name == "item" || loop.Var == name || loop.IndexVar == name || name == "ansible_loop")
}

func (t *tracer) variable(name string) {
	switch name {
	case "hostvars":
		t.hostvars = true
		return
	case "vars":
		t.opaque = name
		return
	case "inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts":
		t.perHost = "it reads " + name
		return
	}
	if slices.Contains(roleLists, name) {
		t.opaque = name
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
	if plugin := cmp.Or(r.chance, r.acts); plugin != "" {
		return plugin + " may give each host something else"
	}
	for _, earlier := range p.steps[:max(s.index, 0)] {
		sets := p.sets(earlier)
		for _, name := range r.names {
			if p.overridable(name) && (sets.anything || slices.Contains(sets.names, name)) && !p.setsAlike(earlier) {
				return "it reads " + name + ", which " + earlier.label() + " may set for each host"
			}
		}
	}
	if r.opaque != "" {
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
func (p *planner) known(s *step, v any) (rendered any, why string) { return p.knownFor(s, v, nil) }

// knownFor is known for one item of the step's loop.
func (p *planner) knownFor(s *step, v any, item *value.Map) (rendered any, why string) {
	if _, plain := v.(string); plain {
		return v, ""
	}
	t := p.trace(s)
	t.follow(v, false, "")
	switch {
	case t.perHost != "":
		return nil, t.perHost
	case t.opaque+t.chance+t.looks != "" || t.lookups || t.hostvars || t.item && item == nil:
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
		rendered, err = scope.With(item).Templar().Resolve(v)
	}
	if err != nil {
		return nil, diag.Line(err)
	}
	return rendered, ""
}
