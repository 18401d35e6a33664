package control

import (
	"errors"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type setFactParams struct {
	Cacheable bool `arg:"cacheable" default:"false" use:"as_facts" doc:"Also store the variables as facts, in the fact cache if there is one."`
}

type setStatsParams struct {
	Data      *value.Map `arg:"data" null:"checked" doc:"The statistics, by name."`
	PerHost   bool       `arg:"per_host" default:"false" null:"unset" doc:"Keep them for this host, not for the run."`
	Aggregate bool       `arg:"aggregate" default:"true" null:"unset" doc:"Add to the values so far, rather than replace them."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "set_fact", Summary: "Sets variables for a host: each parameter is one.",
		Traits: onVariables | modspec.OpenArgs | modspec.FilesOnly | modspec.SetsArguments,
	}, setFact)
	action.Define(modspec.Spec{Name: "set_stats", Summary: "Records statistics for the end of the run.", Traits: onController}, setStats)
}

// markedIf marks a value that was built from what a host or a lookup said.
func markedIf(tainted bool, v any) any {
	switch v.(type) {
	case nil, bool, int, float64:
		return v
	}
	if tainted {
		return value.Unsafe{Value: v}
	}
	return v
}

func setFact(c *action.Context, p *setFactParams) (*action.Outcome, error) {
	facts, vars := value.NewMap(), value.NewMap()
	for name, v := range c.Args.Fields() {
		if err := playbook.CheckName(name); err != nil {
			return nil, err
		}
		if name != "cacheable" {
			v = c.Templar.Fact(name, v)
			facts.Set(name, v)
			if sealed, ok := c.Task.Args.At(name).(*value.Vault); ok { // it stays vault_encrypted
				vars.Set(name, sealed)
			} else {
				vars.Set(name, markedIf(c.Templar.Tainted(), v))
			}
		}
	}
	if facts.Len() == 0 {
		return nil, errors.New("set_fact needs at least one name and value")
	}
	outcome := action.NewOutcome(value.NewMap("ansible_facts", facts))
	if p.Cacheable {
		outcome.Effects = append(outcome.Effects, action.AddFacts{Facts: facts})
	}
	outcome.Effects = append(outcome.Effects, action.SetVars{Vars: vars})
	return outcome, nil
}

func setStats(_ *action.Context, p *setStatsParams) (*action.Outcome, error) {
	for name := range p.Data.All() {
		if err := playbook.CheckName(name); err != nil {
			return nil, err
		}
	}
	stats := value.NewMap("data", p.Data.Clone(), "per_host", p.PerHost, "aggregate", p.Aggregate)
	outcome := action.NewOutcome(value.NewMap("changed", false, "ansible_stats", stats))
	outcome.Effects = []action.Effect{action.SetStats{Data: p.Data, PerHost: p.PerHost, Aggregate: p.Aggregate}}
	return outcome, nil
}
