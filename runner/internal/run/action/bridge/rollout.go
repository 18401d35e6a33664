package bridge

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type playVarsParams struct {
	Names []string `arg:"names,required" doc:"The variables that the play's own keywords read."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "check_play_vars", Collection: collection, Summary: "Fails if hosts have a variable that the play's own keywords cannot see.",
		Notes:  "The shipped playbooks use it, so that a `puppet_serial` in the inventory cannot pass for a canary run.",
		Traits: modspec.ReadsOnly | modspec.NoConnection | modspec.Guard,
	}, checkPlayVars)
}

func checkPlayVars(c *action.Context, p *playVarsParams) (*action.Outcome, error) {
	for _, name := range p.Names {
		seen, err := c.Play.Sees(name)
		if err != nil {
			return nil, diag.Errorf(diag.Pos{}, "the play has no value for %s: %w", name, err)
		}
		if seen {
			continue
		}
		if hosts := hostsWith(c, name); hosts != nil {
			return nil, diag.Errorf(diag.Pos{}, "%s is set in the inventory (for %s), where a play cannot see it", name, event.SomeOf(hosts)).
				WithHint("Give it with -e instead.")
		}
	}
	return action.Done(value.NewMap("changed", false), nil)
}

func hostsWith(c *action.Context, variable string) (hosts []string) {
	for _, host := range c.Play.Hosts() {
		// A value that does not render is set all the same.
		if _, defined, err := c.VariableOf(host, variable); defined || err != nil {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// checkRollout keeps a play that has no batches from applying everywhere at once, while its user counts on a canary.
func checkRollout(c *action.Context, asked *value.Map) error {
	for keyword, given := range asked.Fields() {
		if value.Truthy(given) && !c.Play.Sets(keyword) {
			return diag.Errorf(diag.Pos{}, "puppet_%s is set, but this play has no %s", keyword, keyword).
				WithHint("Use one of the shipped playbooks, or give your play that keyword.")
		}
	}
	return nil
}
