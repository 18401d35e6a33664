package prephase

import (
	"fmt"
	"path/filepath"
	"slices"

	"hoist/runner/internal/diag"
)

// obstacle is why a task cannot run before an earlier one.
type obstacle struct {
	reason string
	// sure is set when the task would certainly go wrong, which even its tag cannot override.
	sure bool
}

// decide fills in a step's decision, and returns the index of the last opening step that must run before it, or -1.
func (p *planner) decide(s *step) (int, error) {
	tagged := slices.Contains(s.Task.Tags, hoistTag)
	switch s.Reason = p.standingReason(s); {
	case s.Reason != "":
		return -1, nil
	case s.index < p.opening:
		s.Hoisted, s.Reason = true, "nothing before it changes a host"
		return s.index, nil
	case !tagged && !p.Free:
		s.Reason = "it follows " + p.steps[p.opening].label() + ", which may change a host, and linear keeps the playbook's order"
		return -1, nil
	case !tagged && !p.stretchInstalls(s):
		s.Reason = "it follows " + p.steps[p.opening].label() + ", which may change a host, and no install is among the setup tasks around it"
		return -1, nil
	}
	needs, blocked := p.obstacle(s, tagged)
	switch {
	case blocked == nil && tagged:
		s.Reason = "it is tagged " + hoistTag
	case blocked == nil:
		s.Reason = "it belongs to a stretch of setup tasks that contains an install"
	case tagged:
		return -1, diag.Errorf(s.Task.Pos, "the task '%s' is tagged %s, but %s", s.Task.Title(), hoistTag, blocked.reason).
			WithHint("Remove the tag, or move the task.")
	default:
		s.Reason = blocked.reason
		return -1, nil
	}
	s.Hoisted, s.Moved = true, true
	return needs, nil
}

// standingReason says why a step stays wherever it is written, or returns "".
func (p *planner) standingReason(s *step) string {
	switch {
	case s.where == onHosts:
		return "it runs on a host, not on the controller"
	case s.where == inDoubt:
		return "it is not sure to run on the controller"
	case !s.setup && !s.once:
		return "it has no run_once, and " + p.varies(s)
	case !s.setup:
		return "its run_once is a template"
	case p.NoHoist != "":
		return p.NoHoist
	case slices.Contains(s.Task.Tags, noHoistTag):
		return "it is tagged " + noHoistTag
	case s.Task.Handler:
		return "it is a handler"
	}
	return ""
}

// stretchInstalls reports whether the unbroken stretch of setup tasks around a step contains an install.
func (p *planner) stretchInstalls(s *step) bool {
	for _, direction := range []int{-1, 1} {
		for i := s.index; i >= 0 && i < len(p.steps) && (p.steps[i].setup || p.steps[i].Task.Implicit); i += direction {
			if p.steps[i].install {
				return true
			}
		}
	}
	return false
}

// obstacle looks back from a step for what it cannot pass. An opening step is none, since it can run first too.
func (p *planner) obstacle(s *step, tagged bool) (needs int, found *obstacle) {
	if s.guarded {
		return -1, &obstacle{"it is in a block that has rescue or always", true}
	}
	if s.repeated && !tagged {
		return -1, &obstacle{reason: "its role may already have run"}
	}
	wanted := p.reads(s)
	names := slices.Clone(wanted.names)
	for _, earlier := range slices.Backward(p.steps[:s.index]) {
		if earlier.Moved {
			names = slices.DeleteFunc(names, func(name string) bool { return name == earlier.Task.Register && earlier.Gates == nil })
			continue
		}
		blocked := p.blocks(earlier, names, wanted.opaque)
		switch {
		case blocked == nil:
		case earlier.index < p.opening:
			return earlier.index, nil
		case blocked.sure || !tagged:
			return -1, blocked
		}
	}
	return -1, nil
}

// blocks says why a task that reads names cannot run before earlier, or returns nil.
func (p *planner) blocks(earlier *step, names []string, opaque string) *obstacle {
	sets := p.sets(earlier)
	for _, name := range names {
		if p.overridable(name) && slices.Contains(sets.names, name) {
			return &obstacle{fmt.Sprintf("it reads %s, which %s sets", name, earlier.label()), true}
		}
	}
	switch {
	case earlier.unknown != "":
		return &obstacle{reason: "it follows " + earlier.label() + ", whose tasks are not known before the run: " + earlier.unknown}
	case earlier.guards():
		return &obstacle{reason: "it follows " + earlier.label() + ", which may stop the play"}
	case earlier.changesController():
		return &obstacle{reason: "it follows " + earlier.label() + ", which may change the controller"}
	case opaque != "" && sets.any():
		return &obstacle{reason: fmt.Sprintf("it may read, through %s, what %s sets", opaque, earlier.label())}
	}
	for _, name := range names {
		if p.maySet(earlier, name) {
			return &obstacle{reason: fmt.Sprintf("it reads %s, which %s may change", name, earlier.label())}
		}
	}
	return nil
}

func (s *step) label() string {
	return fmt.Sprintf("'%s' (%s:%d)", s.Task.Title(), filepath.Base(s.Task.Pos.File), s.Task.Pos.Line)
}
