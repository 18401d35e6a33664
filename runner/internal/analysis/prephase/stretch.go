package prephase

import (
	"cmp"
	"path"
	"slices"

	"hoist/runner/internal/project/playbook"
)

// stretch is an unbroken run of setup tasks that are installs, or that keep to the controller.
type stretch struct {
	members  []*step
	installs bool
}

func (p *planner) findStretches() {
	var current *stretch
	for _, s := range p.steps {
		switch {
		case s.Task.Implicit:
			continue
		case !s.Shared || !s.Installs && !s.KeepsToMachine():
			current = nil
			continue
		case current == nil:
			current = &stretch{}
		}
		current.members = append(current.members, s)
		current.installs = current.installs || s.Installs
		s.stretch = current
	}
}

// decideTogether decides a stretch's tasks until none has moved without those that it belongs with.
func (p *planner) decideTogether(members []*step) error {
	undecided := members
	for {
		for _, s := range undecided {
			if err := p.decide(s); err != nil {
				return err
			}
		}
		if !p.holdDependents(members) {
			return nil
		}
		// For one that stays, its first reason is the one to tell.
		undecided = slices.DeleteFunc(slices.Clone(members), func(s *step) bool { return !s.decision.Hoisted })
	}
}

// holdDependents keeps in place what rule 2 moved for the sake of a task that stays, and reports whether there was any.
func (p *planner) holdDependents(members []*step) (found bool) {
	// reason holds for the tasks back to the nearest install that moves. Those of a role that goes as one are held wherever they are.
	reason, roles := "", map[*playbook.Role]string{}
	for _, s := range members {
		if role := s.Task.Role; !s.decision.Hoisted && roles[role] == "" && p.goesAsOne(role, members) {
			roles[role] = "its role moves whole or not at all, and " + s.Label() + " stays"
		}
	}
	for _, s := range slices.Backward(members) {
		if s.Installs {
			reason = ""
			if !s.decision.Hoisted {
				reason = "it prepares for " + s.Label() + ", which stays"
			}
		}
		held := cmp.Or(roles[s.Task.Role], reason)
		if s.decision.Moved && !s.tagged() && held != "" {
			s.held, found = held, true
		}
	}
	return found
}

// goesAsOne reports whether a role has no tasks but those of one stretch.
func (p *planner) goesAsOne(role *playbook.Role, members []*step) bool {
	inside := 0
	for _, s := range members {
		if s.Task.Role == role {
			inside++
		}
	}
	return role != nil && inside == p.roleSizes[role]
}

// followedInPlace returns the task of the same stretch and list that comes right after a step, if both stay and the stretch installs.
func (s *step) followedInPlace() *step {
	if s.stretch == nil || !s.stretch.installs || s.decision.Hoisted {
		return nil
	}
	members := s.stretch.members
	at := slices.Index(members, s) + 1
	if at == len(members) || members[at].decision.Hoisted || path.Dir(members[at].Task.Route) != path.Dir(s.Task.Route) {
		return nil
	}
	return members[at]
}
