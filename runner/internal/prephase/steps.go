package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/event"
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/value"
)

// Past this many steps the planner looks into no more includes.
const maxSteps = 200_000

// place is what surrounds a step.
type place struct {
	gates []*playbook.Task
	// included names the files and roles behind the gates.
	included []string
	// guarded steps are in a block with rescue or always; repeated ones in a role that may have run.
	guarded, repeated bool
}

// step is one task in the order in which a host may meet it.
type step struct {
	Decision
	guarded, repeated bool
	// index is -1 for a task that the plan did not see.
	index int
	where site
	// once is run_once in any form but a plain false.
	once, install, setup bool
	// unknown says why an include could not be looked into.
	unknown string

	reads *reading
	sets  *setting
}

type planner struct {
	Input
	steps []*step
	// opening counts the steps at the start that change no host.
	opening  int
	handlers []*playbook.Task
	notified []string
	// roles holds each role that was met, and whether that use was sure to run.
	roles map[string]bool
	sites map[string]site
}

func newPlanner(in Input) *planner {
	quiet := *in.Loader
	quiet.Events, quiet.Recover = event.SinkFunc(func(event.Event) {}), nil
	in.Loader = &quiet
	return &planner{Input: in, handlers: slices.Concat(in.Play.Handlers...), roles: map[string]bool{}, sites: map[string]site{}}
}

func (p *planner) flatten(block *playbook.Block, at place) {
	if role := block.Role; role != nil && !role.AllowDuplicates {
		sure, met := p.roles[role.Identity]
		if sure {
			return
		}
		at.repeated = at.repeated || met
		p.roles[role.Identity] = !at.guarded && unconditional(block, at.gates)
	}
	if len(block.Rescue) > 0 || len(block.Always) > 0 && !isImplicit(block.Always[0]) {
		at.guarded = true
	}
	for _, section := range block.Sections() {
		for _, node := range section {
			switch node := node.(type) {
			case *playbook.Block:
				p.flatten(node, at)
			case *playbook.Task:
				p.visit(node, at)
			}
		}
	}
}

func isImplicit(node playbook.Node) bool {
	task, ok := node.(*playbook.Task)
	return ok && task.Implicit
}

// unconditional reports whether some task of the block is sure to run.
func unconditional(block *playbook.Block, gates []*playbook.Task) bool {
	sure := false
	block.Walk(func(task *playbook.Task) {
		sure = sure || task.When == nil && task.Loop == nil && task.Kind == playbook.RunsModule
	})
	return sure && !slices.ContainsFunc(gates, func(gate *playbook.Task) bool { return gate.When != nil })
}

func (p *planner) visit(task *playbook.Task, at place) {
	s := p.describe(task, at, len(p.steps))
	if task.Includes() {
		inclusion, why := p.lookInto(s, at)
		if s.unknown = why; inclusion != nil {
			if task.Register != "" {
				p.add(s)
			}
			p.Play.AddRoles(inclusion.Roles)
			p.handlers = append(p.handlers, slices.Concat(inclusion.Handlers...)...)
			at.gates, at.included = append(slices.Clip(at.gates), task), append(slices.Clip(at.included), inclusion.Name+value.Repr(task.Args))
			p.flatten(inclusion.Block, at)
			return
		}
	}
	p.add(s)
	for _, name := range value.Listify(task.Setting(playbook.Notify)) {
		p.notified = append(p.notified, value.Str(name))
	}
	if task.MetaAction() == "flush_handlers" && !task.Handler {
		p.flush(at)
	}
}

func (p *planner) add(s *step) {
	if p.opening == len(p.steps) && !p.changesHost(s) {
		p.opening++
	}
	p.steps = append(p.steps, s)
}

// flush adds the handlers that may be owed by now.
func (p *planner) flush(at place) {
	for _, handler := range p.handlers {
		if slices.ContainsFunc(p.notified, func(name string) bool {
			return value.HasMarkers(name) || value.HasMarkers(handler.ShownName()) || slices.Contains(handler.Listen, name) ||
				name == handler.ShownName() || strings.HasSuffix(name, " : "+handler.ShownName())
		}) {
			p.visit(handler, at)
		}
	}
	p.notified = nil
}

func (p *planner) describe(task *playbook.Task, at place, index int) *step {
	s := &step{Decision: Decision{Task: task, Gates: at.gates}, guarded: at.guarded, repeated: at.repeated, index: index}
	if task.Kind != playbook.RunsModule {
		return s
	}
	runOnce := task.Setting(playbook.RunOnce)
	always, plain := value.ParseBool(runOnce)
	s.once, s.where, s.install = always || !plain && runOnce != nil, p.siteOf(task), p.installs(task)
	if s.once && !plain && s.where == onController {
		rendered, _ := p.known(s, runOnce)
		always, _ = value.ParseBool(rendered)
	}
	s.setup = s.where == onController && (always || p.Free && s.install && p.varies(s) == "")
	return s
}

// unseen describes a task that came from an include which the planner could not look into.
func (p *planner) unseen(task *playbook.Task) *step { return p.describe(task, place{}, -1) }

// lookInto loads what an include will bring, or says why that is not known.
func (p *planner) lookInto(s *step, at place) (*playbook.Inclusion, string) {
	task := s.Task
	if task.Loop != nil || task.ArgSets != nil || len(p.steps) > maxSteps {
		return nil, "it has a loop"
	}
	args, why := p.known(s, task.Args)
	if why != "" {
		return nil, why
	}
	target, _ := args.(*value.Map)
	inclusion, err := p.Loader.Expand(p.Play.Play, task, playbook.Target{Args: target}, p.Play.Render)
	if err != nil {
		return nil, diag.Line(err)
	}
	if slices.Contains(at.included, inclusion.Name+value.Repr(task.Args)) {
		return nil, "it includes itself"
	}
	return inclusion, ""
}

func (s *step) readsOnly() bool {
	return s.Task.Module.Foreign == nil && s.Task.Module.Spec.Has(modspec.ReadsOnly|modspec.Waits)
}

func (p *planner) changesHost(s *step) bool {
	switch {
	case s.Task.Kind != playbook.RunsModule:
		return s.unknown != ""
	case s.setup || s.readsOnly():
		return false
	}
	// Under host_pinned, what each host does on the controller (leave a load balancer, say) is part of finishing it alone.
	return s.where != onController || p.Pinned
}

func (s *step) changesController() bool {
	return s.Task.Kind == playbook.RunsModule && (s.Task.Module.Spec.Has(modspec.ChangesController) && !s.pushes() || s.where != onHosts && !s.readsOnly())
}

// pushes reports whether a module that can copy either way is sure to write on the host alone.
func (s *step) pushes() bool {
	mode := s.Task.Args.At("mode")
	return s.Task.Module.Spec.Name == "synchronize" && s.Task.ArgSets == nil && s.Task.ModuleDefaults == nil && (mode == nil || mode == "push")
}

func (s *step) guards() bool {
	action := s.Task.MetaAction()
	return s.Task.Module.Spec.Has(modspec.Guard) || strings.HasPrefix(action, "end_") || value.HasMarkers(action)
}
