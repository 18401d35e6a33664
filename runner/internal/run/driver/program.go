package driver

import (
	"slices"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/schedule"
)

// program numbers a play's blocks and tasks, and reduces each to what the scheduler needs.
type program struct {
	setup     *play.Setup
	plan      *prephase.Plan
	lastFlush *playbook.Task
	hasRescue bool

	ids map[playbook.Node]schedule.NodeID
	// numbered[id-1] is the node of an id. fresh describes those that the scheduler does not have yet.
	numbered []playbook.Node
	fresh    []schedule.Node
}

func newProgram(setup *play.Setup, plan *prephase.Plan) *program {
	p := &program{setup: setup, plan: plan, ids: map[playbook.Node]schedule.NodeID{}}
	setup.Play.Body.Walk(func(t *playbook.Task) {
		if t.Implicit {
			p.lastFlush = t
		}
	})
	return p
}

func (p *program) task(id schedule.NodeID) *playbook.Task {
	t, _ := p.numbered[id-1].(*playbook.Task)
	return t
}

func (p *program) addPlay() schedule.NodeID {
	return p.add(&playbook.Block{Tasks: []playbook.Node{p.setup.Play.Setup, p.setup.Body}})
}

// add returns a node's id, and numbers it and all within it if it is new.
func (p *program) add(node playbook.Node) schedule.NodeID {
	if id, known := p.ids[node]; known {
		return id
	}
	var described schedule.Node
	switch node := node.(type) {
	case *playbook.Block:
		described = p.describeBlock(node)
	case *playbook.Task:
		described = p.describeTask(node)
	}
	p.numbered = append(p.numbered, node)
	p.fresh = append(p.fresh, described)
	p.ids[node] = schedule.NodeID(len(p.numbered))
	return p.ids[node]
}

func (p *program) addAll(tasks []*playbook.Task) []schedule.NodeID {
	var ids []schedule.NodeID
	for _, t := range tasks {
		ids = append(ids, p.add(t))
	}
	return ids
}

func (p *program) takeNewNodes() []schedule.Node {
	nodes := p.fresh
	p.fresh = nil
	return nodes
}

func (p *program) describeBlock(block *playbook.Block) schedule.Node {
	if block.Deferred != nil {
		// The tasks that open the play may go on within it, or after it.
		return schedule.Node{Kind: schedule.Deferred, Roles: block.Deferred.Roles, Opens: true}
	}
	node := schedule.Node{Kind: schedule.Block}
	p.hasRescue = p.hasRescue || len(block.Rescue) > 0
	for section, children := range block.Sections() {
		for _, child := range children {
			node.Sections[section] = append(node.Sections[section], p.add(child))
		}
	}
	if block.Role != nil {
		node.Role, node.RoleRepeats = block.Role.Identity, block.Role.AllowDuplicates
	}
	return node
}

func (p *program) describeTask(t *playbook.Task) schedule.Node {
	spec := t.Module.Spec
	node := schedule.Node{
		Kind: kindOf(t), Gathers: t.Gathers, LastFlush: t == p.lastFlush,
		Instant: spec.Has(modspec.NoConnection) && !spec.Has(modspec.Waits) && t.Until == nil,
		Waits:   spec.Has(modspec.Waits), ServesPlay: spec.Has(modspec.ServesPlay),
	}
	if t.Role != nil {
		node.Role = t.Role.Identity
	}
	if len(p.plan.Decisions) > 0 {
		node.Opens = p.plan.Leads(t) || slices.Contains(p.setup.Play.Setup.Tasks, playbook.Node(t))
		node.Hoisted, node.Key, node.LocksUntil = p.plan.Hoists(t), prephase.Key(t), p.plan.LocksUntil(t)
	}
	return node
}

func kindOf(t *playbook.Task) schedule.Kind {
	switch {
	case t.Implicit:
		return schedule.Flush
	case t.Kind == playbook.Meta:
		return schedule.Meta
	case t.Includes():
		return schedule.Include
	}
	return schedule.Module
}
