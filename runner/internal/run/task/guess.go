package task

import (
	"context"
	"slices"
	"sync"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/ahead"
)

// guess walks a host's coming tasks as if none of them changed anything, and adds their requests to a plan.
// Its methods report whether the walk goes on. A wrong guess costs only time: the task's real request then equals no probe.
type guess struct {
	ctx    context.Context //nolint:containedctx // it lives no longer than the call that makes it
	runner *Guesser
	// job is the one that is under way.
	job  Job
	plan *ahead.Plan
	vars *vars.Guess
	// roles has those that the walk has entered.
	roles map[string]bool
	// kept stands in for Job.Kept.
	kept sync.Map
	// swayed says that a task may have set variables whose names are not known.
	swayed bool
}

// after begins with the items that follow the present one.
func (g *guess) after(place loopPlace) {
	j := g.jobOf(g.job.Task)
	if place.loop != nil && place.loop.private && place.present+1 < len(place.loop.items) {
		return
	}
	if place.loop != nil {
		scope, err := j.scope(j.Host)
		if err != nil {
			return
		}
		g.forget(j.Task, place.setSoFar)
		if _, goesOn := g.items(j, scope, place.loop, place.present+1, place.setSoFar); !goesOn {
			return
		}
	}
	g.forget(j.Task, g.vars.Set)
	for node := range g.job.Coming.Nodes {
		if !g.node(node) {
			return
		}
	}
}

func (g *guess) jobOf(t *playbook.Task) *runningJob {
	job := Job{Play: g.job.Play, Host: g.job.Host, Task: t, Kept: &g.kept}
	return &runningJob{Job: job, runner: &g.runner.Runner, ctx: g.ctx, guess: g.vars}
}

func (g *guess) step() bool { return g.ctx.Err() == nil && g.plan.Step() }

func (g *guess) node(node playbook.Node) bool {
	if !g.step() {
		return false
	}
	block, isBlock := node.(*playbook.Block)
	if !isBlock {
		t, _ := node.(*playbook.Task)
		return g.task(t)
	}
	if block.Deferred != nil {
		return !slices.ContainsFunc(block.Deferred.Roles, func(role string) bool { return !g.entered(role) })
	}
	if role := block.Role; role != nil && !role.AllowDuplicates {
		if g.entered(role.Identity) {
			return true
		}
		g.roles[role.Identity] = true
	}
	return g.nodes(block.Tasks) && g.nodes(block.Always)
}

func (g *guess) entered(role string) bool { return g.roles[role] || g.plan.Entered(role) }

func (g *guess) nodes(nodes []playbook.Node) bool {
	return !slices.ContainsFunc(nodes, func(node playbook.Node) bool { return !g.node(node) })
}

func (g *guess) task(t *playbook.Task) bool {
	if t.Implicit {
		return !g.job.Coming.Notified
	}
	if t.Register == "" && t.FailedWhen == nil && onlyPrints(t) {
		return true
	}
	j := g.jobOf(t)
	scope, err := j.scope(j.Host)
	if err != nil {
		return false
	}
	r, goesOn := g.taskResult(j, scope)
	switch {
	case !goesOn:
		return false
	case r == nil:
		g.forget(t, g.vars.Set)
		return true
	}
	g.keep(t, r)
	return !slices.ContainsFunc(r.Includes, func(include Include) bool { return !g.include(t, include.Target) })
}

func onlyPrints(t *playbook.Task) bool {
	spec := t.Module.Spec
	return spec.Has(modspec.ShowsMessage) && !spec.Has(modspec.Guard)
}

// taskResult returns nil for a result that is not known.
func (g *guess) taskResult(j *runningJob, scope *vars.Scope) (_ *Result, goesOn bool) {
	whole := j.newItem(scope)
	if j.Task.Loop == nil {
		return g.item(whole)
	}
	loop, err := whole.prepareLoop()
	if j.doubts.Take() != nil || err != nil {
		// A condition may be there to guard the list.
		if falseCondition, known := g.firstFalse(whole); known && falseCondition != nil && err != nil {
			return whole.skipped(falseCondition), true
		}
		return nil, g.passOver(j.Task)
	}
	if len(loop.items) == 0 {
		return whole.emptyLoop(), true
	}
	return g.items(j, scope, loop, 0, value.NewMap())
}

// items guesses those of a loop from the first on. The result is nil unless all of theirs are known.
func (g *guess) items(j *runningJob, scope *vars.Scope, loop *preparedLoop, first int, setSoFar *value.Map) (_ *Result, goesOn bool) {
	if first < len(loop.items) && (loop.pause > 0 || j.Task.Loop.BreakWhen != nil) {
		return nil, false
	}
	var results []*Result
	for i := first; i < len(loop.items); i++ {
		if !g.step() {
			return nil, false
		}
		plain, marked := loop.variables(i)
		it := j.newItem(scope.WithSetByLoop(setSoFar).With(marked))
		it.loopVars = marked
		r, goesOn := g.item(it)
		if !goesOn {
			return nil, false
		}
		if r == nil {
			g.forget(j.Task, setSoFar)
			continue
		}
		it.addVariablesSetBy(r, setSoFar)
		r.Data.Update(plain)
		results = append(results, r)
	}
	if len(results) < len(loop.items) {
		return nil, true
	}
	return summarize(results), true
}

// passOver leaves out a task that cannot be guessed, unless what comes after it hangs on it.
func (g *guess) passOver(t *playbook.Task) (goesOn bool) {
	g.plan.PassOver()
	return t.Kind == playbook.RunsModule && !t.Module.Spec.Has(modspec.Guard)
}

// forget makes unknown what a task would set.
func (g *guess) forget(t *playbook.Task, in *value.Map) {
	if t.Register != "" {
		in.Set(t.Register, vars.Unknown)
	}
	spec := t.Module.Spec
	g.swayed = g.swayed || spec == nil || spec.Has(modspec.SetsFacts)
	if spec.Has(modspec.SetsArguments) {
		g.swayed = g.swayed || t.ArgSets != nil
		for name := range t.Args.Fields() {
			g.swayed = g.swayed || value.HasMarkers(name)
			in.Set(name, vars.Unknown)
		}
	}
}

// keep gives the guess the variables of a result.
func (g *guess) keep(t *playbook.Task, r *Result) {
	for _, effect := range r.MadeEffects() {
		switch change := effect.Change.(type) {
		case action.SetVars:
			g.vars.Set.Update(change.Vars)
		case action.IncludeVars:
			g.vars.Included.Update(change.Vars)
		default:
			g.swayed = true
		}
	}
	if t.Register != "" {
		g.vars.Set.Set(t.Register, r.Registered())
	}
}

// include loads what an include would bring, apart from the run, and walks it.
func (g *guess) include(t *playbook.Task, target playbook.Target) bool {
	j := g.jobOf(t)
	render := func(c *playbook.Context, v any) (any, error) {
		scope, err := g.vars.Scope(j.Host, &playbook.Task{Context: c, Pos: t.Pos})
		if err != nil {
			return nil, err
		}
		return j.newTemplar(scope).Resolve(v)
	}
	inclusion, err := g.runner.Loader.Expand(g.job.Play.Play, t, target, render)
	if err != nil || j.doubts.Take() != nil {
		return false
	}
	g.swayed = g.swayed || slices.ContainsFunc(inclusion.Roles, func(role *playbook.Role) bool { return role.Public })
	return g.node(inclusion.Block)
}
