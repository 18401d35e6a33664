package engine

import (
	"slices"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
	runtask "hoist/runner/internal/run/task"
)

// shared is the result of a task that ran ahead of its place.
type shared struct {
	*job
	// taken is set once a host has made the effects that are made only once, and notified once one has got the handlers.
	taken, notified bool
	// awaited says that hosts wait for each other at its place all the same.
	awaited bool
	promise *vars.Promise
}

// aheadRun runs the moved tasks. Hosts really get what those set, so that each sees the earlier ones with the normal precedence,
// and lose it again before any other task runs.
type aheadRun struct {
	*batch
	restore map[*vars.Host]func()
	// opens says whether an include's condition held for a host, which is asked once, as it is in place.
	opens   map[passage]bool
	checked map[*playbook.Task]bool
}

type passage struct {
	host    *cursor
	include *playbook.Task
}

// try runs a moved task if any host would come to it: one that is well, and for which the includes around it hold.
// It reports whether the tasks that follow, which may need this one, can move too.
func (a *aheadRun) try(decision *prephase.Decision, begin func()) bool {
	if a.halted() || a.limits.passed() {
		return false
	}
	candidates := slices.DeleteFunc(a.live(), (*cursor).doomed)
	for _, gate := range decision.Gates {
		candidates = slices.DeleteFunc(candidates, func(c *cursor) bool { return !a.enters(c, gate.Task) })
		giveBack := a.play.BorrowRoles(gate.Roles)
		defer giveBack()
	}
	if len(candidates) == 0 {
		return true
	}
	if !a.passesChecks(candidates[0], decision) {
		return false
	}
	begin()
	if !a.halted() {
		a.run(candidates, decision)
	}
	return true
}

func (a *aheadRun) enters(c *cursor, include *playbook.Task) bool {
	if include.When == nil {
		return true
	}
	holds, asked := a.opens[passage{c, include}]
	if !asked {
		scope, err := a.play.TaskScope(c.host, include)
		if err == nil {
			failing, _ := runtask.FirstFalse(scope.Templar().Until(a.ctx), include.When)
			holds = failing == nil
		}
		a.opens[passage{c, include}] = holds
	}
	return holds
}

// passesChecks tests the arguments of a moved task's role, and reports nothing: the test is made again at its own place.
func (a *aheadRun) passesChecks(c *cursor, decision *prephase.Decision) bool {
	for _, check := range decision.Checks {
		if a.checked[check] {
			continue
		}
		a.checked[check] = true
		if a.tasks.Run(a.ctx, runtask.Job{Play: a.play, Host: c.host, Task: check, Announced: &event.Task{}}).Stops() {
			return false
		}
	}
	return true
}

func (a *aheadRun) run(candidates []*cursor, decision *prephase.Decision) {
	task := decision.Task
	j := a.runFirst(candidates, task)
	if j == nil {
		return
	}
	j.result.Terminal = true // no rescue or always that a host happens to be in is meant for this task
	a.report(j)
	if j.result.Stops() {
		for _, c := range a.live() {
			c.failed = true
			if c != j.cursor {
				c.stopped = "the setup task '" + a.storedTitle(j.announced) + "' failed"
			}
			a.end(c)
		}
		return
	}
	moved := &shared{job: j, awaited: decision.Awaited}
	a.moved[prephase.Key(task)] = moved
	var hosts []*vars.Host
	for _, c := range candidates {
		hosts = append(hosts, a.remembered(c.host))
		a.keep(c, j, false)
	}
	promise := vars.NewPromise()
	for _, placed := range j.result.MadeEffects() {
		if placed.Host != "" {
			giveVariables(a.remembered(a.Vars.Host(placed.Host)), placed.Change)
		} else if effect, ok := placed.Change.(action.SetVars); ok {
			promise.Set.Update(effect.Vars)
		} else if effect, ok := placed.Change.(action.IncludeVars); ok {
			promise.Included.Update(effect.Vars)
		}
	}
	if task.Register != "" {
		promise.Set.Set(task.Register, j.result.Registered())
	}
	// In place, hosts wait for each other at such a task under free alone.
	if a.setup.strategy == free {
		moved.promise = promise
		a.play.Promise(promise, hosts)
	}
}

// remembered notes a host's variables before the first moved task changes them.
func (a *aheadRun) remembered(host *vars.Host) *vars.Host {
	if a.restore[host] == nil {
		a.restore[host] = host.Checkpoint()
	}
	return host
}

func (a *aheadRun) forget() {
	for _, restore := range a.restore {
		restore()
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
	b.keep(c, moved.job, !moved.taken)
	moved.taken = true
	b.play.Fulfil(moved.promise, c.host)
	runner := moved.cursor
	notifies := !moved.notified && (c == runner || runner.task == nil || runner.compare(c) > 0)
	moved.notified = moved.notified || notifies
	b.proceed(c, moved.job, notifies)
}
