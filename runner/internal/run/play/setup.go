// Package play renders what a play says of itself before any host runs it: its prompts, keywords, hosts and batches.
package play

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// Setup is a play with its own keywords rendered.
type Setup struct {
	Play *playbook.Play
	Outline
	Batches [][]string
	// MaxFail is a percentage, or negative for none.
	MaxFail float64
	// Body is the play's, less what StartAt has dropped.
	Body *playbook.Block
	// Doubt is a preview's about the hosts and keywords. If it is Missing, the play has no hosts.
	Doubt *value.Doubt

	manager *vars.Manager
	answers *value.Map
	// gather is gather_facts, if it is set.
	gather *bool
}

// Outline is a play's heading, rendered.
type Outline struct {
	Name, Strategy  string
	Patterns, Hosts []string
}

// Prepare renders a play's own keywords with the answers to its prompts, and finds its hosts.
func Prepare(manager *vars.Manager, play *playbook.Play, answers *value.Map) (*Setup, error) {
	scope, err := manager.Play(play, answers).Scope(nil, play.Context)
	if err != nil {
		return nil, err
	}
	var doubts template.Doubts
	templar := scope.Templar().Noting(&doubts)
	render := func(keyword string, v any) any {
		rendered, fault := templar.Resolve(v)
		if fault != nil && err == nil && !errors.Is(fault, template.ErrOmitted) {
			err = diag.Syntaxf(play.Pos, "the play's keyword '%s' has no value: %w", keyword, fault)
		}
		return rendered
	}
	hosts, strategy := render("hosts", play.Hosts), render("strategy", play.Strategy)
	order, serial := render("order", play.Order), render("serial", play.Serial)
	maxFail, gather := render("max_fail_percentage", play.MaxFailPercentage), render("gather_facts", play.GatherFacts)
	if order == "shuffle" {
		templar.DrawsAtRandom()
	}
	s := &Setup{Play: play, MaxFail: -1, Body: play.Body, Doubt: doubts.Take(), manager: manager, answers: answers}
	if s.Doubt.AtLeast(value.Missing) {
		s.Name, s.Strategy = WrittenName(play), "linear"
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	for _, pattern := range value.Listify(hosts) {
		s.Patterns = append(s.Patterns, value.Strs(pattern)...)
	}
	name, _ := task.RenderName(templar, play.Name)
	s.Name = cmp.Or(name, strings.Join(s.Patterns, ","))
	s.Strategy, err = strategyName(manager, strategy)
	if err == nil {
		err = s.readLimits(maxFail, gather)
	}
	if err == nil {
		err = s.findHosts(order, serial)
	}
	return s, diag.At(play.Pos, err)
}

func (s *Setup) readLimits(maxFail, gather any) error {
	if maxFail != nil {
		percentage, ok := modspec.ToFloat(strings.TrimSuffix(value.Str(maxFail), "%"))
		if !ok {
			return diag.Syntaxf(s.Play.Pos, "max_fail_percentage must be a number, not %s", value.Repr(maxFail))
		}
		s.MaxFail = percentage
	}
	if gather != nil {
		flag, ok := value.ParseBool(gather)
		if !ok {
			return diag.Syntaxf(s.Play.Pos, "gather_facts must be true or false, not %s", value.Repr(gather))
		}
		s.gather = &flag
	}
	return nil
}

// Pace is that of the play's strategy.
func (s *Setup) Pace() schedule.Pace { return schedule.StrategyNamed(s.Strategy).Pace() }

// StartAt drops the tasks before the one that a name or a pattern means, and reports whether there is one.
func (s *Setup) StartAt(wanted string) (found bool) {
	s.Body, found = s.Play.Body.From(func(t *playbook.Task) bool {
		return !t.Implicit && slices.ContainsFunc([]string{t.ShownName(), t.Title()}, func(name string) bool {
			return name == wanted || pyre.Fnmatch(wanted, name)
		})
	})
	return found
}

// Vars returns the play's variables for a batch, in a run from which some hosts are already out.
func (s *Setup) Vars(batch, out []string) *vars.Play {
	playVars := s.manager.Play(s.Play, s.answers)
	playVars.Begin(s.Name, s.Hosts, batch)
	for _, host := range out {
		playVars.SetRemoved(host, true)
	}
	return playVars
}

// SkipsGathering reports whether a host has no need of the play's own gathering of facts.
func (s *Setup) SkipsGathering(host *vars.Host) bool {
	policy := s.manager.Config.Gathering
	switch {
	case s.gather != nil && !*s.gather:
		return true
	case policy == "smart":
		return host.Gathered()
	}
	return s.gather == nil && policy == "explicit"
}
