package task

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// doubtResult readies an attempt's result for the conditions that judge it.
func (it *item) doubtResult(r *Result) {
	f := it.forecast
	if own := value.Worse(f.arguments, f.own); own.AtLeast(value.Varying) {
		r.doubt = own
	}
	varies := &value.Doubt{Level: value.Varying, Step: it.job.step.ID, Reason: "gives a value that depends on the clock or on chance"}
	for _, key := range f.varying {
		if key == "" {
			r.doubt = value.Worse(r.doubt, varies)
		} else {
			doubtPath(r.Data, strings.Split(key, "."), varies)
		}
	}
}

// doubtVariables passes a result's doubt on to the variables that it sets.
func (it *item) doubtVariables(p *prepared, r *Result) {
	f, spec := it.forecast, it.task.Module.Spec
	own, varies := f.worst(), r.doubt
	r.doubt = nil
	switch {
	case f.mayNotRun():
		r.doubt = doubtOf(r.Foresight.Cause, value.Missing)
	case own != nil:
		r.doubt = doubtOf(r.Foresight.Cause, own.Level)
	case r.Foresight.Cause != nil && f.reached:
		r.doubt = doubtOf(r.Foresight.Cause, value.Assumed)
	}
	if r.doubt.AtLeast(value.Missing) && r.Effects == nil && spec.Has(modspec.SetsArguments) && r.Status == event.OK {
		r.Effects = []Effect{{Change: action.SetVars{Vars: it.namedVariables()}, Host: p.factsHost, Pos: it.task.Pos}}
	}
	setsUnseen := spec == nil || spec.Has(modspec.SetsFacts) || it.task.Includes()
	if r.doubt.AtLeast(value.Varying) && setsUnseen || r.doubt != nil && r.PassedOver() && (setsUnseen || spec.Has(modspec.SetsArguments)) {
		it.runner.Preview.Sway()
	}
	r.doubt = value.Worse(r.doubt, varies)
	it.doubtEffects(r)
}

// namedVariables has a placeholder for each variable that the task's arguments name.
func (it *item) namedVariables() *value.Map {
	names := value.NewMap()
	for name := range it.task.Args.Fields() {
		if value.HasMarkers(name) {
			it.runner.Preview.Sway()
		} else if !slices.ContainsFunc(it.task.Module.Spec.Params(), func(param modspec.Param) bool { return param.Named(name) }) {
			names.Set(name, nil)
		}
	}
	if it.task.ArgSets != nil {
		it.runner.Preview.Sway()
	}
	return names
}

// doubtPath marks the keys that a path leads to, through any lists on the way. The data is the reply's own, which nobody has seen yet.
func doubtPath(v any, path []string, doubt *value.Doubt) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			doubtPath(item, path, doubt)
		}
	case *value.Map:
		if len(path) > 1 {
			doubtPath(v.At(path[0]), path[1:], doubt)
		} else if v.Has(path[0]) {
			v.DoubtKey(path[0], doubt)
		}
	}
}

func (it *item) doubtEffects(r *Result) {
	reported, _ := r.Data.At("ansible_facts").(*value.Map)
	var kept []Effect
	for _, effect := range r.Effects {
		switch change := effect.Change.(type) {
		case action.SetVars:
			effect.Change = action.SetVars{Vars: doubtEach(change.Vars, nil, r.doubt)}
		case action.IncludeVars:
			effect.Change = action.IncludeVars{Vars: doubtEach(change.Vars, nil, r.doubt)}
		case action.AddFacts:
			if !change.Facts.Has(action.InterpreterFact) || change.Facts.Len() > 1 {
				effect.Change = action.AddFacts{Facts: doubtEach(change.Facts, reported, r.doubt)}
			}
		default:
			if r.doubt.AtLeast(value.Missing) {
				continue
			}
		}
		kept = append(kept, effect)
	}
	r.Effects = kept
}

// doubtEach gives each variable a doubt, which may be nil, or the worse one that its key has in marks.
func doubtEach(variables, marks *value.Map, doubt *value.Doubt) *value.Map {
	if doubt == nil && marks.WorstDoubt() == nil {
		return variables
	}
	doubted := variables.Clone()
	for name, v := range variables.Fields() {
		doubted.Set(name, value.Doubted(v, value.Worse(doubt, marks.DoubtOf(name))))
	}
	return doubted
}
