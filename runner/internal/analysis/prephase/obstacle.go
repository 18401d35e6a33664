package prephase

import (
	"fmt"
	"slices"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// obstacle is why a task cannot run before an earlier one.
type obstacle struct {
	reason string
	// sure is set when the task would certainly go wrong, which even its tag cannot override.
	sure bool
}

// obstacle looks back from a step for what it cannot pass. An opening step is none, since it can run first too:
// needs is the index of the last one that must, or -1.
func (p *planner) obstacle(s *step) (needs int, found *obstacle) {
	if s.guarded {
		return -1, &obstacle{"it is in a block that has rescue or always", true}
	}
	if !s.tagged() {
		if reason := p.ownDoubt(s); reason != "" {
			return -1, &obstacle{reason: reason}
		}
	}
	names := slices.Clone(p.reads(s).names)
	for _, earlier := range slices.Backward(p.steps[:s.index]) {
		if earlier.Moved && earlier.changesInventory() && slices.ContainsFunc(names, isOfInventory) {
			return -1, &obstacle{"it reads the inventory, which " + earlier.label() + " changes only at its own place", true}
		}
		if earlier.Moved {
			if earlier.Gates == nil {
				names = slices.DeleteFunc(names, func(name string) bool { return name == earlier.Task.Register })
			}
			continue
		}
		blocked := p.blocks(earlier, s, names)
		switch {
		case blocked == nil:
		case earlier.index < p.opening:
			return earlier.index, nil
		case blocked.sure || !s.tagged():
			return -1, blocked
		}
	}
	return -1, nil
}

// ownDoubt says why a step might do something else ahead of its place, whichever tasks it passes, or returns "".
func (p *planner) ownDoubt(s *step) string {
	reads := p.reads(s)
	switch {
	case s.repeated:
		return "its role may already have run"
	case reads.acts != "":
		return "it uses " + reads.acts + ", which may act on the hosts"
	case reads.gate != "":
		return "the condition of an include around it uses " + reads.gate + ", and may not hold a second time"
	case reads.opaque != "":
		return "it may read anything, through " + reads.opaque
	case reads.perHost != "" && len(p.Hosts) > 1 && !s.Task.Module.Spec.Has(modspec.ServesPlay):
		return reads.perHost + ", and the first host may fail before its place"
	}
	if host := p.fetchesFromHost(s); host != "" {
		return "it fetches from " + host + ", which the tasks before it may change"
	}
	if path := p.steersLogins(p.writes(s)); path != "" {
		return "it may write " + path + ", which the logins of the tasks before it read"
	}
	for _, seen := range p.includes {
		if seen.index > s.index {
			break
		}
		if writer := p.rewriter(seen.index, seen.path); writer != nil {
			return writer.label() + " may update " + seen.path + ", so the tasks up to it are not known before the run"
		}
		if seen.last < s.index && p.writes(s).covers(seen.path) {
			return "it writes " + seen.path + ", which is included before it"
		}
	}
	return ""
}

// blocks says why s, which reads names, cannot run before earlier, or returns nil.
func (p *planner) blocks(earlier, s *step, names []string) *obstacle {
	sets := p.sets(earlier)
	for _, name := range names {
		if p.overridable(name) && (slices.Contains(sets.names, name) || slices.Contains(earlier.exports, name)) {
			return &obstacle{fmt.Sprintf("it reads %s, which %s sets", name, earlier.label()), true}
		}
	}
	follows := func(which string) *obstacle { return &obstacle{reason: "it follows " + earlier.label() + ", " + which} }
	switch {
	case earlier.unknown != "":
		return follows("whose tasks are not known before the run: " + earlier.unknown)
	case earlier.guards():
		return follows("which may stop the play")
	case earlier.changesController():
		return follows("which may change the controller")
	case p.reads(earlier).acts != "":
		return follows("which may change the controller through " + p.reads(earlier).acts)
	case p.reads(s).hostvars && sets.any():
		return &obstacle{reason: "it may read, through hostvars, what " + earlier.label() + " sets"}
	}
	if what := p.seesWrites(earlier, p.writes(s)); what != "" {
		return follows("which reads " + what)
	}
	for _, name := range names {
		if p.maySet(earlier, name) || sets.anyFact && p.yieldsToFacts(s, name) {
			return &obstacle{reason: fmt.Sprintf("it reads %s, which %s may change", name, earlier.label())}
		}
	}
	return nil
}

// argumentChecks lists the tasks after the index that check the arguments of a step's role, or of a role that led to it.
func (p *planner) argumentChecks(s *step, after int) []*playbook.Task {
	var checks []*playbook.Task
	for role := s.Task.Role; role != nil; role = role.Parent {
		if check := p.validations[role]; check != nil && after < check.index && check.index < s.index {
			checks = append(checks, check.Task)
		}
	}
	return checks
}

func (s *step) changesInventory() bool {
	return s.native() != "include_vars" && s.Task.Module.Spec.Has(modspec.SetsFacts) && s.Task.Module.Spec.Has(modspec.NoConnection)
}

func isOfInventory(name string) bool {
	return name == "groups" || name == "group_names" || name == "hostvars"
}
