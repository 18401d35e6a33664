package task

import (
	"errors"
	"fmt"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// finish makes r the result of one attempt, over that of the attempt before, and reports whether the task is to be sent again.
// It reaches no host. A module's failure is left in r, for failed_when and until to judge; one that is past them is the error.
func (it *item) finish(p *prepared, a answer, r *Result) (retry bool, err error) {
	outcome, reply := a.outcome, a.outcome.Reply
	r.Data = reply.Data.Clone()
	r.Style = outcome.Style
	r.Err, r.Effects = nil, nil
	r.listing = joinListings(r.listing, action.ListingOf(p.spec, reply.Data, p.request.Diff))
	if p.noLog {
		it.hideUnlogged(outcome)
	}
	r.NoLog = r.NoLog || outcome.Secret
	r.trusted = outcome.Unrendered || p.spec.Has(modspec.NoConnection) && !it.templar.Tainted()
	if a.timedOut {
		r.Data = value.NewMap("timedout", value.NewMap("period", int(p.timeout.Seconds())))
		return false, timeoutError(p.timeout, a.err)
	}
	r.Status, r.Changed = reply.Status, reply.Changed
	if a.err != nil {
		r.FailWith(a.err)
		if r.Status == event.Unreachable || a.cancelled {
			return false, a.err
		}
	}
	r.declined = r.Status == event.Skipped
	if it.forecast != nil {
		it.doubtResult(r)
	}
	it.completeData(p, r)
	it.passOnWarnings(p, r)
	r.diffs = diffsIn(r.Data, p.request.Diff)
	it.collectEffects(p, outcome.Effects, r)
	it.keepInterpreter(p, a.python, r)
	return it.judge(p, a, r)
}

func timeoutError(timeout time.Duration, err error) error {
	where := ""
	if stuck, ok := errors.AsType[*action.StuckError](err); ok && errors.Is(stuck, errTaskTimeout) {
		where = stuck.Where
	}
	return fmt.Errorf("Timed out after %d second(s)%s.", int(timeout.Seconds()), where)
}

// completeData gives the data the keys that playbooks expect of every result.
func (it *item) completeData(p *prepared, r *Result) {
	data := r.Data
	for _, key := range []string{"stdout", "stderr"} {
		if text, ok := data.At(key).(string); ok && !data.Has(key+"_lines") {
			data.Set(key+"_lines", value.Strings(value.SplitLines(text, false)))
		}
		if doubt := data.DoubtOf(key); doubt != nil {
			data.DoubtKey(key+"_lines", doubt)
		}
	}
	if !data.Has("failed") {
		data.Set("failed", r.Status == event.Failed)
	}
	if !data.Has("changed") {
		data.Set("changed", false)
	}
	// As in Ansible, the invocation stays at -vvv, and in a loop's items.
	verbose := it.runner.Verbosity >= 3
	ranOnHost := p.spec != nil && !p.spec.Has(modspec.NoConnection)
	switch {
	case it.task.Loop == nil && !verbose:
		data.Delete("invocation")
	case (verbose || it.task.Register != "") && ranOnHost && !data.Has("invocation"):
		data.Set("invocation", value.NewMap("module_args", p.spec.Completed(p.request.Args)))
	}
}

func (it *item) passOnWarnings(p *prepared, r *Result) {
	if r.NoLog || p.spec.Has(modspec.NoConnection) {
		return
	}
	for _, key := range []string{"warnings", "deprecations"} {
		for _, text := range value.Listify(r.Data.At(key)) {
			if details, ok := text.(*value.Map); ok {
				text = details.At("msg")
			}
			it.runner.Events.Emit(&event.Warning{Text: value.Str(text), Deprecation: key == "deprecations"})
		}
	}
}

func diffsIn(data *value.Map, diffMode bool) []*value.Map {
	if !diffMode {
		return nil
	}
	var diffs []*value.Map
	for _, diff := range value.Listify(data.At("diff")) {
		if diff, ok := diff.(*value.Map); ok {
			diffs = append(diffs, diff)
		}
	}
	return diffs
}

// collectEffects takes the action's effects, or else the facts that a host sent.
func (it *item) collectEffects(p *prepared, effects []action.Effect, r *Result) {
	facts, hasFacts := r.Data.At("ansible_facts").(*value.Map)
	if hasFacts && effects == nil && !p.spec.Has(modspec.NoConnection) {
		if it.task.Gathers {
			facts = facts.Clone()
			facts.Set(vars.GatheredMark, true)
			r.Style = event.Quiet
		}
		effects = []action.Effect{action.AddFacts{Facts: facts}}
	}
	for _, effect := range effects {
		r.Effects = append(r.Effects, Effect{Change: effect, Host: p.factsHost, Pos: it.task.Pos})
	}
}
