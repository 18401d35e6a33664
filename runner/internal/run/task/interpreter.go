package task

import (
	"cmp"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// discovery is what is known so far of the Python on the host that does the work.
func (it *item) discovery(p *prepared) *action.Discovery {
	if p.spec.Has(modspec.NoConnection) {
		return nil
	}
	host := it.job.Host
	if p.delegate != "" {
		host = it.runner.Vars.Host(p.delegate)
	}
	known, _ := host.Fact(action.InterpreterFact).(string)
	return &action.Discovery{Known: known}
}

// keepInterpreter makes a fact of a Python that was discovered. A delegate's is kept only under delegate_facts.
func (it *item) keepInterpreter(p *prepared, python string, r *Result) {
	if python == "" || p.delegate != "" && p.factsHost == "" {
		return
	}
	found := value.NewMap(action.InterpreterFact, python)
	// Naming the host keeps the fact from the others that share a run_once result.
	host := cmp.Or(p.factsHost, it.job.Host.Name)
	r.Effects = append(r.Effects, Effect{Change: action.AddFacts{Facts: found}, Host: host, Pos: it.task.Pos})
	if facts, ok := r.Data.At("ansible_facts").(*value.Map); ok {
		facts = facts.Clone()
		facts.Update(found)
		r.Data.Set("ansible_facts", facts)
	}
}
