// Package prephase decides which of a play's tasks run first, once, under the project's lock, and why the others stay.
package prephase

import (
	"slices"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// The tags that steer the planner.
const (
	hoistTag   = "hoist"
	noHoistTag = "nohoist"
)

// Input is one batch of a play, before anything of it has run.
type Input struct {
	Vars *vars.Manager
	// Play is the planner's own, since it adds the roles of the includes that it looks into.
	Play  *vars.Play
	Body  *playbook.Block
	Hosts []*vars.Host
	// Free says that hosts go at their own pace, and Pinned that they also never wait for one that has not begun.
	Free, Pinned bool
	// NoHoist, if set, is why every task stays.
	NoHoist string
	// Connection is the one that a host has if no variable or keyword names another.
	Connection string
	Loader     *playbook.Loader
}

// Decision is what becomes of one run_once task, or one install on the controller.
type Decision struct {
	Task *playbook.Task
	// Gates are the includes that lead to the task, outermost first.
	Gates   []Gate
	Hoisted bool
	// Moved tasks run ahead of tasks that are written before them.
	Moved bool
	// Awaited says that hosts still wait for each other at a moved task's place, because a later task reads the state of other hosts.
	Awaited bool
	// Checks test the arguments of a moved task's role. It stays after all if one of them fails.
	Checks []*playbook.Task
	Reason string
}

// Gate is an include, and the roles that it adds to the play.
type Gate struct {
	*playbook.Task
	Roles []*playbook.Role
}

// Plan is a play's pre-phase.
type Plan struct {
	Decisions []*Decision
	// WholePlay is set for a play on the controller alone that contains an install, which holds the lock throughout.
	WholePlay bool

	lead    map[string]bool
	byKey   map[string]*step
	planner *planner
}

// Key names a task so that it is known again after its file is loaded anew, unless it has changed.
func Key(task *playbook.Task) string {
	return task.Route + " " + task.ActionName() + " " + value.Repr(task.Args)
}

// Make plans a batch. It fails only for a task that is tagged to move and surely cannot.
func Make(in Input) (*Plan, error) {
	p := newPlanner(in)
	p.flatten(in.Body, surroundings{})
	p.findStretches()
	plan := &Plan{lead: map[string]bool{}, byKey: map[string]*step{}, planner: p}
	lastLead := -1
	for _, s := range p.steps {
		plan.WholePlay = plan.WholePlay || s.Installs && p.batch.IsControllerAlone()
		if !s.once && (!s.Installs || !in.Free) {
			continue
		}
		var err error
		if s.stretch == nil {
			err = p.decide(s)
		} else if s == s.stretch.members[0] {
			err = p.decideTogether(s.stretch.members)
		}
		if err != nil {
			return nil, err
		}
		if key := Key(s.Task); plan.byKey[key] == nil {
			plan.byKey[key] = s
			plan.Decisions = append(plan.Decisions, &s.decision)
		}
		lastLead = max(lastLead, s.needs)
	}
	p.markAwaited()
	for _, s := range p.steps[:lastLead+1] {
		plan.lead[s.Task.Route] = true
		for _, gate := range s.decision.Gates {
			plan.lead[gate.Route] = true
		}
	}
	return plan, nil
}

func (p *planner) markAwaited() {
	first := slices.IndexFunc(p.steps, func(s *step) bool { return s.decision.Moved })
	if first < 0 || !p.Free || p.Pinned {
		return
	}
	awaited := false
	for _, s := range slices.Backward(p.steps[first:]) {
		s.decision.Awaited = s.decision.Moved && awaited
		if !s.decision.Moved && !awaited {
			awaited = s.Reads().OtherHosts()
		}
	}
}

// Hoisted lists the tasks of the pre-phase, in the order in which they run.
func (p *Plan) Hoisted() []*Decision {
	return slices.DeleteFunc(slices.Clone(p.Decisions), func(d *Decision) bool { return !d.Hoisted })
}

// Leads reports whether a task is among those that open the play, which all hosts go through in lock step before anything is moved.
func (p *Plan) Leads(task *playbook.Task) bool { return p.lead[task.Route] }

// Hoists reports whether a task is one of the pre-phase's own.
func (p *Plan) Hoists(task *playbook.Task) bool {
	s := p.byKey[Key(task)]
	return s != nil && s.decision.Hoisted
}

// SharedInstall reports whether a task that lacks run_once is setup all the same: under free or host_pinned, an install on the
// controller that is the same for every host. It also answers for tasks that the planner could not see, as of when host reaches them.
func (p *Plan) SharedInstall(task *playbook.Task, host *vars.Host) bool {
	if !p.planner.Free || !footprint.CanInstall(task) {
		return false
	}
	key := Key(task)
	s := p.byKey[key]
	if s == nil {
		s = p.planner.unseen(task)
		p.byKey[key] = s
	}
	if !s.Installs || !s.Shared {
		return false
	}
	return s.Index >= 0 || !slices.ContainsFunc(s.Reads().Variables, host.SetByTask)
}

// InstallsAlone reports whether a task is an install in a play on the controller alone.
func (p *Plan) InstallsAlone(task *playbook.Task) bool {
	return footprint.CanInstall(task) && p.planner.batch.IsControllerAlone() && p.planner.unseen(task).Installs
}

// LocksUntil returns the Key of the task that a setup task in place hands the project's lock to, or "" if it lets the lock go.
// So no other run comes between a clone and what is made of it.
func (p *Plan) LocksUntil(task *playbook.Task) string {
	if s := p.byKey[Key(task)]; s != nil {
		if next := s.followedInPlace(); next != nil {
			return Key(next.Task)
		}
	}
	return ""
}
