package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// Past this many steps the planner looks into no more includes.
const maxSteps = 200_000

// maxUnfolded is how many deferred uses of roles it looks into.
const maxUnfolded = 50

// surroundings are the includes and blocks around a step.
type surroundings struct {
	gates []Gate
	// includes are the tasks of the gates.
	includes []*playbook.Task
	// included names the files and roles behind the gates.
	included []string
	// guarded steps are in a block with rescue or always; repeated ones in a role that may have run.
	guarded, repeated bool
}

// step is one task in the order in which a host may meet it.
type step struct {
	// The steps that are Shared are the setup tasks.
	*footprint.Step
	decision Decision
	// once is run_once in any form but a plain false.
	once     bool
	repeated bool
	// exports are the variables that a public include_role leaves to the rest of the play.
	exports []string

	stretch *stretch
	// held is why it stays although nothing stands in its own way.
	held string
	// needs is the index of the last opening step that must run before it, or -1.
	needs int
}

// included is a file or a role that the planner has looked into, and the first and last index of its steps.
type included struct {
	path        string
	index, last int
}

type planner struct {
	Input
	batch *footprint.Batch
	steps []*step
	// opening counts the steps at the start that change no host.
	opening  int
	handlers []*playbook.Task
	notified []string
	// roles holds each role that was met, and whether that use was sure to run.
	roles    map[string]bool
	unfolded int

	includes []included
	// validations holds the step that checks each role's arguments, and roleSizes counts its others.
	validations map[*playbook.Role]*step
	roleSizes   map[*playbook.Role]int
}

func newPlanner(in Input) *planner {
	quiet := *in.Loader
	quiet.Events, quiet.Recover = event.Discard, nil
	in.Loader = &quiet
	return &planner{
		Input: in, handlers: slices.Concat(in.Play.Handlers...), roles: map[string]bool{},
		batch:       &footprint.Batch{Vars: in.Vars, Play: in.Play, Hosts: in.Hosts, Connection: in.Connection},
		validations: map[*playbook.Role]*step{}, roleSizes: map[*playbook.Role]int{},
	}
}

func (p *planner) flatten(block *playbook.Block, at surroundings) {
	if block.Deferred != nil {
		p.unfold(block.Deferred, at)
		return
	}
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

// unfold adds the steps of a deferred use of a role, or one that stands for them all.
func (p *planner) unfold(deferred *playbook.Deferred, at surroundings) {
	if !slices.ContainsFunc(deferred.Roles, func(role string) bool { return !p.roles[role] }) {
		return
	}
	if p.unfolded < maxUnfolded {
		p.unfolded++
		if block, err := deferred.Load(); err == nil {
			p.flatten(block, at)
			return
		}
	}
	s := p.describe(p.batch.Next(deferred.StandIn), at)
	s.Unknown = "too many paths lead to its roles"
	p.add(s)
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

func (p *planner) visit(task *playbook.Task, at surroundings) {
	s := p.describe(p.batch.Next(task), at)
	if task.Includes() {
		inclusion, why := p.lookInto(s, at)
		if inclusion != nil {
			p.enter(s, inclusion, at)
			return
		}
		s.Unknown = why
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
func (p *planner) enter(s *step, inclusion *playbook.Inclusion, at surroundings) {
	task := s.Task
	if task.Register != "" {
		p.add(s)
	}
	first := len(p.includes)
	if task.Kind == playbook.IncludesTasks {
		p.includes = append(p.includes, included{path: p.batch.Absolute(inclusion.Name), index: len(p.steps)})
	}
	var exports []string
	for _, role := range inclusion.Roles {
		for _, used := range append(role.AllDependencies(), role) {
			p.includes = append(p.includes, included{path: p.batch.Absolute(used.Path), index: len(p.steps)})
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
	inside.includes = append(slices.Clip(at.includes), task)
	inside.included = append(slices.Clip(at.included), inclusion.Name+value.Repr(task.Args))
	p.flatten(inclusion.Block, inside)
	for i := first; i < own; i++ {
		p.includes[i].last = len(p.steps) - 1
	}
	// The role's own tasks have its variables already, so this step comes after them.
	if exports != nil {
		after := p.describe(p.batch.Next(task), at)
		after.exports = exports
		p.add(after)
	}
}

func (p *planner) add(s *step) {
	if p.opening == len(p.steps) && !p.changesHost(s) {
		p.opening++
	}
	p.steps = append(p.steps, s)
	p.batch.Add(s.Step)
	if footprint.ChecksArguments(s.Task) && s.Task.Loop == nil && p.validations[s.Task.Role] == nil {
		p.validations[s.Task.Role] = s
	} else {
		p.roleSizes[s.Task.Role]++
	}
	if s.Shared && s.Index >= p.opening && (p.Free || s.tagged()) {
		s.Reads() // before a later public role changes what its variables mean
	}
}

func (p *planner) changesHost(s *step) bool {
	// Under host_pinned, what each host does on the controller (leave a load balancer, say) is part of finishing it alone.
	return !s.Shared && (s.ChangesHosts() || p.Pinned && footprint.ChangesMachine(s.Task))
}

// flush adds the handlers that may be owed by now.
func (p *planner) flush(at surroundings) {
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

// describe adds what the rules ask of a task to its footprint.
func (p *planner) describe(described *footprint.Step, at surroundings) *step {
	task := described.Task
	s := &step{Step: described, decision: Decision{Task: task, Gates: at.gates}, repeated: at.repeated, needs: -1}
	s.Guarded, s.Includes = at.guarded, at.includes
	if task.Kind != playbook.RunsModule {
		return s
	}
	runOnce := task.Setting(playbook.RunOnce)
	always, plain := value.ParseBool(runOnce)
	s.once = always || !plain && runOnce != nil
	if s.Location != footprint.OnController {
		return s
	}
	if s.once && !plain {
		rendered, _ := s.Known(runOnce)
		always, _ = value.ParseBool(rendered)
	}
	s.Shared = always || p.Free && s.Installs && s.Varies() == ""
	return s
}

// unseen describes a task that came from an include which the planner could not look into.
func (p *planner) unseen(task *playbook.Task) *step {
	return p.describe(p.batch.Unplaced(task), surroundings{})
}

// lookInto loads what an include will bring, or says why that is not known.
func (p *planner) lookInto(s *step, at surroundings) (*playbook.Inclusion, footprint.Doubt) {
	task := s.Task
	if task.Loop != nil || task.ArgSets != nil || len(p.steps) > maxSteps {
		return nil, "it has a loop"
	}
	args, why := s.Known(task.Args)
	if why != "" {
		return nil, why
	}
	target, _ := args.(*value.Map)
	inclusion, err := p.Loader.Expand(p.Play.Play, task, playbook.Target{Args: target}, p.Play.Render)
	if err != nil {
		return nil, footprint.Doubt(diag.Line(err))
	}
	if slices.Contains(at.included, inclusion.Name+value.Repr(task.Args)) {
		return nil, "it includes itself"
	}
	return inclusion, ""
}
