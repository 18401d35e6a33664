package prephase

import (
	"fmt"
	"slices"

	"hoist/runner/internal/analysis/footprint"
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
	if s.Guarded {
		return -1, &obstacle{"it is in a block that has rescue or always", true}
	}
	if !s.tagged() {
		if reason := p.ownDoubt(s); reason != "" {
			return -1, &obstacle{reason: reason}
		}
	}
	names := slices.Clone(s.Reads().Variables)
	for _, earlier := range slices.Backward(p.steps[:s.Index]) {
		if earlier.decision.Moved && footprint.ChangesInventory(earlier.Task) && slices.ContainsFunc(names, footprint.ShowsInventory) {
			return -1, &obstacle{"it reads the inventory, which " + earlier.Label() + " changes only at its own place", true}
		}
		if earlier.decision.Moved {
			if earlier.decision.Gates == nil {
				names = slices.DeleteFunc(names, func(name string) bool { return name == earlier.Task.Register })
			}
			continue
		}
		blocked := p.blocks(earlier, s, names)
		switch {
		case blocked == nil:
		case earlier.Index < p.opening:
			return earlier.Index, nil
		case blocked.sure || !s.tagged():
			return -1, blocked
		}
	}
	return -1, nil
}

// ownDoubt says why a step might do something else ahead of its place, whichever tasks it passes, or returns "".
func (p *planner) ownDoubt(s *step) string {
	reads := s.Reads()
	switch {
	case s.repeated:
		return "its role may already have run"
	case reads.Acts != "":
		return "it uses " + reads.Acts + ", which may act on the hosts"
	case reads.ByInclude != "":
		return "the condition of an include around it uses " + reads.ByInclude + ", and may not hold a second time"
	case reads.Opaque != "":
		return "it may read anything, through " + reads.Opaque
	case reads.PerHost != "" && len(p.Hosts) > 1 && !s.Task.Module.Spec.Has(modspec.ServesPlay):
		return reads.PerHost + ", and the first host may fail before its place"
	}
	if host := s.FetchesFromHost(); host != "" {
		return "it fetches from " + host + ", which the tasks before it may change"
	}
	if path := p.batch.LoginFileIn(s.Writes()); path != "" {
		return "it may write " + path + ", which the logins of the tasks before it read"
	}
	for _, seen := range p.includes {
		if seen.index > s.Index {
			break
		}
		if writer := p.batch.Updater(seen.index, seen.path); writer != nil {
			return writer.Label() + " may update " + seen.path + ", so the tasks up to it are not known before the run"
		}
		if seen.last < s.Index && s.Writes().Covers(seen.path) {
			return "it writes " + seen.path + ", which is included before it"
		}
	}
	return ""
}

// blocks says why s, which reads names, cannot run before earlier, or returns nil.
func (p *planner) blocks(earlier, s *step, names []string) *obstacle {
	sets := earlier.Sets()
	for _, name := range names {
		if earlier.SetsByName(name) || p.batch.Overridable(name) && slices.Contains(earlier.exports, name) {
			return &obstacle{fmt.Sprintf("it reads %s, which %s sets", name, earlier.Label()), true}
		}
	}
	follows := func(which string) *obstacle { return &obstacle{reason: "it follows " + earlier.Label() + ", " + which} }
	switch {
	case earlier.Unknown != "":
		return follows("whose tasks are not known before the run: " + string(earlier.Unknown))
	case footprint.MayStopPlay(earlier.Task):
		return follows("which may stop the play")
	case earlier.ChangesController():
		return follows("which may change the controller")
	case earlier.Reads().Acts != "":
		return follows("which may change the controller through " + earlier.Reads().Acts)
	case s.Reads().Hostvars && sets.Any():
		return &obstacle{reason: "it may read, through hostvars, what " + earlier.Label() + " sets"}
	}
	if what := earlier.Sees(s.Writes()); what != "" {
		return follows("which reads " + what)
	}
	for _, name := range names {
		if earlier.MaySet(name) || sets.AnyFact && s.YieldsToFacts(name) {
			return &obstacle{reason: fmt.Sprintf("it reads %s, which %s may change", name, earlier.Label())}
		}
	}
	return nil
}

// argumentChecks lists the tasks after the index that check the arguments of a step's role, or of a role that led to it.
func (p *planner) argumentChecks(s *step, after int) []*playbook.Task {
	var checks []*playbook.Task
	for role := s.Task.Role; role != nil; role = role.Parent {
		if check := p.validations[role]; check != nil && after < check.Index && check.Index < s.Index {
			checks = append(checks, check.Task)
		}
	}
	return checks
}
