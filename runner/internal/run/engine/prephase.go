package engine

import (
	"slices"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// PlayPlan is what Plan says of one play.
type PlayPlan struct {
	Outline
	// Plan is that of the first batch.
	*prephase.Plan
}

// Plan decides each play's pre-phase, and runs nothing.
func (e *Engine) Plan(play *playbook.Play) (*PlayPlan, error) {
	setup, err := e.prepare(play, defaultAnswers(play))
	if err != nil {
		return nil, err
	}
	planned := &PlayPlan{Outline: setup.outline(), Plan: &prephase.Plan{}}
	if e.skipToStart(setup); len(setup.batches) > 0 && e.started {
		planned.Plan, err = e.makePlan(setup, setup.batches[0])
	}
	return planned, err
}

func (e *Engine) makePlan(setup *playSetup, hosts []string) (*prephase.Plan, error) {
	in := prephase.Input{
		Vars: e.Vars, Play: e.playVars(setup, hosts), Body: setup.body, Loader: e.Loader, Templates: e.Vars.Templates,
		Free: setup.strategy != linear, Pinned: setup.strategy == hostPinned, Connection: e.Connection,
	}
	for _, name := range hosts {
		if !e.failed[name] && !e.unreachable[name] {
			in.Hosts = append(in.Hosts, e.Vars.Host(name))
		}
	}
	if e.NoHoist {
		in.NoHoist = "--no-hoist was given"
	} else if e.Step {
		in.NoHoist = "--step was given"
	}
	return prephase.Make(in)
}

// runPrePhase gathers facts, takes all hosts through the opening tasks in lock step, and then runs the moved ones.
func (b *batch) runPrePhase() {
	hoisted := b.plan.Hoisted()
	if len(hoisted) == 0 {
		return
	}
	begun := false
	begin := func() {
		if !begun {
			begun = true
			b.Events.Emit(&event.PrePhaseStart{Tasks: len(hoisted)})
			b.hold()
		}
	}
	b.runLinear(func(task *playbook.Task) bool {
		if !b.plan.Leads(task) && !slices.Contains(b.setup.Setup.Tasks, playbook.Node(task)) {
			return false
		}
		if b.plan.Hoists(task) {
			begin()
		}
		return !b.halted()
	})
	ahead := &aheadRun{batch: b, restore: map[*vars.Host]func(){}, opens: map[passage]bool{}, checked: map[*playbook.Task]bool{}}
	for _, decision := range hoisted {
		if decision.Moved && !ahead.try(decision, begin) {
			break
		}
	}
	ahead.forget()
	if !b.alone {
		b.release()
	}
	if begun {
		b.Events.Emit(&event.PrePhaseEnd{Failed: b.halted() || !slices.ContainsFunc(b.cursors, func(c *cursor) bool { return !c.failed })})
	}
}
