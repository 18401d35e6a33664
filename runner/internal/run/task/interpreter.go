package task

import (
	"cmp"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// discovery is what is known so far of the Python on the host that does a call's work.
func (p *pass) discovery(c *call) *action.Discovery {
	if c.Spec.Has(modspec.NoConnection) {
		return nil
	}
	host := p.host
	if c.Delegate != "" {
		host = p.Vars.Host(c.Delegate)
	}
	known, _ := host.Fact(action.InterpreterFact).(string)
	return &action.Discovery{Known: known}
}

// keepInterpreter makes a fact of a Python that was discovered. A delegate's is kept only under delegate_facts.
func (p *pass) keepInterpreter(c *call, discovery *action.Discovery) {
	if discovery == nil || discovery.Found == "" || c.Delegate != "" && c.factsHost == "" {
		return
	}
	r, found := p.result, value.NewMap(action.InterpreterFact, discovery.Found)
	// Naming the host keeps the fact from the others that share a run_once result.
	r.Effects = append(r.Effects, Effect{action.AddFacts{Facts: found}, cmp.Or(c.factsHost, p.host.Name), p.task.Pos})
	if facts, ok := r.Data.At("ansible_facts").(*value.Map); ok {
		facts = facts.Clone()
		facts.Update(found)
		r.Data.Set("ansible_facts", facts)
	}
}
