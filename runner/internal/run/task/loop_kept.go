package task

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

// keptItems holds the results of a loop's items until they are summed up. Where each item adds to a variable, each result has
// a version of it, and keeping those as they are would take memory by the square of the items.
type keptItems struct {
	results []*Result
	// factsAreRead says that something may look at the ansible_facts of the items in the loop's result.
	factsAreRead bool
	facts        value.Series
	// merged holds the variables of the one effect of each kind that stands for those of all items.
	merged map[effectKind]*value.Map
	// withArgs is the last item that was not skipped, whose arguments are the loop's.
	withArgs *Result
}

type effectKind struct {
	host  string
	facts bool
}

func (j *runningJob) newKeptItems() *keptItems {
	return &keptItems{factsAreRead: j.Task.Register != "" || !j.PastRescue || !event.SkimsLoops(j.runner.Events)}
}

func (k *keptItems) add(r *Result) {
	k.results = append(k.results, r)
	if r.Status != event.Skipped {
		if k.withArgs != nil {
			k.withArgs.Args = nil
		}
		k.withArgs = r
	}
	if r.Status == event.OK {
		r.Effects = k.mergeEffects(r.Effects)
	} else {
		r.Effects = nil
	}
	facts, hasFacts := r.Data.Get("ansible_facts")
	if !hasFacts {
		return
	}
	r.Data = r.Data.Clone() // the item's event has it
	if k.factsAreRead {
		r.Data.Set("ansible_facts", k.facts.Add(facts))
	} else {
		r.Data.Delete("ansible_facts")
	}
}

// mergeEffects adds variables and facts to an earlier item's effect, and returns the effects that remain.
func (k *keptItems) mergeEffects(effects []Effect) (remaining []Effect) {
	for _, effect := range effects {
		var first *value.Map
		switch change := effect.Change.(type) {
		case action.SetVars:
			first = k.merge(effectKind{host: effect.Host}, change.Vars)
			effect.Change = action.SetVars{Vars: first}
		case action.AddFacts:
			first = k.merge(effectKind{host: effect.Host, facts: true}, change.Facts)
			effect.Change = action.AddFacts{Facts: first}
		default:
			remaining = append(remaining, effect)
		}
		if first != nil {
			remaining = append(remaining, effect)
		}
	}
	return remaining
}

// merge returns the map that the later ones of a kind are merged into, or nil if vars is a later one.
func (k *keptItems) merge(kind effectKind, vars *value.Map) *value.Map {
	if first := k.merged[kind]; first != nil {
		first.Update(vars)
		return nil
	}
	if k.merged == nil {
		k.merged = map[effectKind]*value.Map{}
	}
	k.merged[kind] = vars.Clone()
	return k.merged[kind]
}
