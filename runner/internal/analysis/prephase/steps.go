package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// Past this many steps the planner looks into no more includes.
const maxSteps = 200_000

// place is what surrounds a step.
type place struct {
	gates []Gate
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
	// exports are the variables that a public include_role leaves to the rest of the play.
	exports []string

	stretch *stretch
	// held is why it stays although nothing stands in its own way.
	held string
	// needs is the index of the last opening step that must run before it, or -1.
	needs int

	reads   *reading
	sets    *setting
	writes  *writing
	sources []source
}

// included is a file or a role that the planner has looked into, and the first and last index of its steps.
type included struct {
	path        string
	index, last int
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

	includes []included
	// writers are the steps that may change the controller.
	writers []*step
	// loginFiles are those that logins read, once a step has asked.
	loginFiles []string
	// validations holds the step that checks each role's arguments, and roleSizes counts its others.
	validations map[*playbook.Role]*step
	roleSizes   map[*playbook.Role]int
}

func newPlanner(in Input) *planner {
	quiet := *in.Loader
	quiet.Events, quiet.Recover = event.SinkFunc(func(event.Event) {}), nil
	in.Loader = &quiet
	return &planner{
		Input: in, handlers: slices.Concat(in.Play.Handlers...), roles: map[string]bool{}, sites: map[string]site{},
		validations: map[*playbook.Role]*step{}, roleSizes: map[*playbook.Role]int{},
	}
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
func unconditional(block *playbook.Block, gates []Gate) bool {
	sure := false
	block.Walk(func(task *playbook.Task) {
		sure = sure || task.When == nil && task.Loop == nil && task.Kind == playbook.RunsModule
	})
	return sure && !slices.ContainsFunc(gates, func(gate Gate) bool { return gate.When != nil })
}

func (p *planner) visit(task *playbook.Task, at place) {
	s := p.describe(task, at, len(p.steps))
	if task.Includes() {
		inclusion, why := p.lookInto(s, at)
		if inclusion != nil {
			p.enter(s, inclusion, at)
			return
		}
		s.unknown = why
	}
	p.add(s)
	for _, name := range value.Listify(task.Setting(playbook.Notify)) {
		p.notified = append(p.notified, value.Str(name))
	}
	if task.MetaAction() == "flush_handlers" && !task.Handler {
		p.flush(at)
	}
}

// enter adds the steps that an include brings.
func (p *planner) enter(s *step, inclusion *playbook.Inclusion, at place) {
	task := s.Task
	if task.Register != "" {
		p.add(s)
	}
	first := len(p.includes)
	if task.Kind == playbook.IncludesTasks {
		p.includes = append(p.includes, included{path: p.absolute(inclusion.Name), index: len(p.steps)})
	}
	var exports []string
	for _, role := range inclusion.Roles {
		for _, used := range append(role.AllDependencies(), role) {
			p.includes = append(p.includes, included{path: p.absolute(used.Path), index: len(p.steps)})
		}
		if role.Public {
			for _, layer := range slices.Concat(role.Exported.Defaults, role.Exported.Vars) {
				exports = append(exports, layer.Keys()...)
			}
		}
	}
	own := len(p.includes)
	p.Play.AddRoles(inclusion.Roles)
	p.handlers = append(p.handlers, slices.Concat(inclusion.Handlers...)...)
	inside := at
	inside.gates = append(slices.Clip(at.gates), Gate{task, inclusion.Roles})
	inside.included = append(slices.Clip(at.included), inclusion.Name+value.Repr(task.Args))
	p.flatten(inclusion.Block, inside)
	for i := first; i < own; i++ {
		p.includes[i].last = len(p.steps) - 1
	}
	// The role's own tasks have its variables already, so this step comes after them.
	if exports != nil {
		after := p.describe(task, at, len(p.steps))
		after.exports = exports
		p.add(after)
	}
}

func (p *planner) add(s *step) {
	if p.opening == len(p.steps) && !p.changesHost(s) {
		p.opening++
	}
	p.steps = append(p.steps, s)
	if s.changesController() {
		p.writers = append(p.writers, s)
	}
	if s.native() == "validate_argument_spec" && s.Task.Loop == nil && p.validations[s.Task.Role] == nil {
		p.validations[s.Task.Role] = s
	} else {
		p.roleSizes[s.Task.Role]++
	}
	if s.setup && s.index >= p.opening && (p.Free || s.tagged()) {
		p.reads(s) // before a later public role changes what its variables mean
	}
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
	s := &step{Decision: Decision{Task: task, Gates: at.gates}, guarded: at.guarded, repeated: at.repeated, index: index, needs: -1}
	if task.Kind != playbook.RunsModule {
		return s
	}
	runOnce := task.Setting(playbook.RunOnce)
	always, plain := value.ParseBool(runOnce)
	s.once = always || !plain && runOnce != nil
	s.where = p.siteOf(task)
	s.install = p.installs(s)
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
