package prephase

import (
	"slices"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
)

func (s *step) tagged() bool { return slices.Contains(s.Task.Tags, hoistTag) }

// decide fills in a step's decision.
func (p *planner) decide(s *step) error {
	d := &s.decision
	d.Hoisted, d.Moved, d.Checks, s.needs = false, false, nil, -1
	d.Reason = p.standingReason(s)
	switch {
	case d.Reason != "":
		return nil
	case s.Index < p.opening:
		d.Hoisted, d.Reason, s.needs = true, "nothing before it changes a host", s.Index
		return nil
	case !s.tagged():
		d.Reason = p.outsideRuleTwo(s)
		if d.Reason != "" {
			return nil
		}
	}
	needs, blocked := p.obstacle(s)
	switch {
	case blocked == nil && s.tagged():
		d.Reason = "it is tagged " + hoistTag
	case blocked == nil:
		d.Reason, d.Checks = "it belongs to a stretch of setup tasks that contains an install", p.argumentChecks(s, needs)
	case s.tagged():
		return diag.Errorf(s.Task.Pos, "the task '%s' is tagged %s, but %s", s.Task.Title(), hoistTag, blocked.reason).
			WithHint("Remove the tag, or move the task.")
	default:
		d.Reason = blocked.reason
		return nil
	}
	d.Hoisted, d.Moved, s.needs = true, true, needs
	return nil
}

// standingReason says why a step stays wherever it is written, or returns "".
func (p *planner) standingReason(s *step) string {
	switch {
	case s.Location == footprint.OnHosts:
		return "it runs on a host, not on the controller"
	case s.Location == footprint.Unsure:
		return "it is not sure to run on the controller"
	case !s.Shared && !s.once:
		return "it has no run_once, and " + string(s.Varies())
	case !s.Shared:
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
	follows := "it follows " + p.steps[p.opening].Label() + ", which may change a host, and "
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
