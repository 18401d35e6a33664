package prephase

import (
	"fmt"
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/diag"
)

func (s *step) tagged() bool { return slices.Contains(s.Task.Tags, hoistTag) }

// decide fills in a step's decision.
func (p *planner) decide(s *step) error {
	s.Hoisted, s.Moved, s.Checks, s.needs = false, false, nil, -1
	s.Reason = p.standingReason(s)
	switch {
	case s.Reason != "":
		return nil
	case s.index < p.opening:
		s.Hoisted, s.Reason, s.needs = true, "nothing before it changes a host", s.index
		return nil
	case !s.tagged():
		s.Reason = p.outsideRuleTwo(s)
		if s.Reason != "" {
			return nil
		}
	}
	needs, blocked := p.obstacle(s)
	switch {
	case blocked == nil && s.tagged():
		s.Reason = "it is tagged " + hoistTag
	case blocked == nil:
		s.Reason, s.Checks = "it belongs to a stretch of setup tasks that contains an install", p.argumentChecks(s, needs)
	case s.tagged():
		return diag.Errorf(s.Task.Pos, "the task '%s' is tagged %s, but %s", s.Task.Title(), hoistTag, blocked.reason).
			WithHint("Remove the tag, or move the task.")
	default:
		s.Reason = blocked.reason
		return nil
	}
	s.Hoisted, s.Moved, s.needs = true, true, needs
	return nil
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
	return s.held
}

// outsideRuleTwo says why a step that follows a change to the hosts is not for rule 2 to move, or returns "".
func (p *planner) outsideRuleTwo(s *step) string {
	follows := "it follows " + p.steps[p.opening].label() + ", which may change a host, and "
	switch {
	case !p.Free:
		return follows + "linear keeps the playbook's order"
	case s.stretch == nil:
		return follows + "it is no install, and may do more than change the controller's files and variables"
	case !s.stretch.installs:
		return follows + "no install is among the setup tasks around it"
	}
	return ""
}

func (s *step) label() string {
	return fmt.Sprintf("'%s' (%s:%d)", s.Task.Title(), filepath.Base(s.Task.Pos.File), s.Task.Pos.Line)
}
