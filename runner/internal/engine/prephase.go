package engine

import (
	"slices"

	"hoist/runner/internal/action"
	"hoist/runner/internal/event"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/prephase"
	"hoist/runner/internal/value"
)

// shared is the result of a task that ran ahead of its place.
type shared struct {
	*job
	// settled is set once a host has made the effects that are made only once.
	settled bool
}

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
	ahead := value.NewMap()
	for _, decision := range hoisted {
		if candidates := b.reaching(decision, ahead); len(candidates) > 0 {
			if begin(); !b.halted() {
				b.runMoved(candidates, decision.Task, ahead)
			}
		}
	}
	if !b.alone {
		b.release()
	}
	if begun {
		b.Events.Emit(&event.PrePhaseEnd{Failed: b.halted() || !slices.ContainsFunc(b.cursors, func(c *cursor) bool { return !c.failed })})
	}
}

// reaching lists the hosts that would come to a moved task: those that are well, and for which the includes around it hold.
func (b *batch) reaching(decision *prephase.Decision, ahead *value.Map) []*cursor {
	if !decision.Moved || b.halted() {
		return nil
	}
	return slices.DeleteFunc(b.live(), func(c *cursor) bool {
		return c.doomed() || slices.ContainsFunc(decision.Gates, func(gate *playbook.Task) bool {
			scope, err := b.play.TaskScope(c.host, gate)
			return err != nil || !holdsAll(scope.With(ahead).Templar(), gate.When)
		})
	})
}

// runMoved runs a task ahead of its place. What it sets is seen by later moved tasks now, and by the others from its place on.
func (b *batch) runMoved(candidates []*cursor, task *playbook.Task, ahead *value.Map) {
	j := b.runFirst(candidates, job{task: task, ahead: ahead.Clone()})
	if j == nil {
		return
	}
	j.result.terminal = true // no rescue or always that a host happens to be in is meant for this task
	b.report(j)
	if j.result.stops() {
		for _, c := range b.live() {
			if c.failed = true; c != j.cursor {
				c.stopped = "the setup task '" + j.announced.Title() + "' failed"
			}
			b.end(c)
		}
		return
	}
	b.moved[prephase.Key(task)] = &shared{job: j}
	for _, placed := range j.result.effects {
		if effect, ok := placed.Effect.(action.SetVars); ok && placed.host == "" {
			ahead.Update(effect.Vars)
		} else if effect, ok := placed.Effect.(action.IncludeVars); ok && placed.host == "" {
			ahead.Update(effect.Vars)
		}
	}
	if task.Register != "" {
		ahead.Set(task.Register, j.result.registered())
	}
}

func (b *batch) movedResult(task *playbook.Task) *shared {
	if len(b.moved) == 0 || task.Kind != playbook.RunsModule {
		return nil
	}
	return b.moved[prephase.Key(task)]
}

// takeMoved gives a host, at a moved task's own place, what the task set. The host that ran it is notified; if that one
// has left the play, the next to come is.
func (b *batch) takeMoved(c *cursor, moved *shared) {
	runner := moved.cursor
	ran := !moved.settled && (c == runner || runner.task == nil || runner.compare(c) > 0)
	moved.settled = moved.settled || ran
	b.keep(c, moved.job, ran)
	b.proceed(c, moved.job, ran)
}
