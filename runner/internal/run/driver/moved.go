package driver

import (
	"context"
	"slices"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// movedTasks gives the tasks that run ahead of their place the variables that they would have there. Hosts really get what
// those tasks set, so that each sees the earlier ones with the normal precedence, and lose it again before any other task runs.
type movedTasks struct {
	runner    *task.Runner
	playVars  *vars.Play
	decisions []*prephase.Decision

	// restoreHost and restoreRoles take back what was lent.
	restoreHost  map[*vars.Host]func()
	restoreRoles []func()
	// entered says whether an include's condition held for a host, which is asked once, as it is in place.
	entered map[hostAtTask]bool
	checked map[*playbook.Task]bool
}

func newMovedTasks(runner *task.Runner, playVars *vars.Play, plan *prephase.Plan) *movedTasks {
	return &movedTasks{
		runner: runner, playVars: playVars, decisions: slices.DeleteFunc(plan.Hoisted(), func(d *prephase.Decision) bool { return !d.Moved }),
		restoreHost: map[*vars.Host]func(){}, entered: map[hostAtTask]bool{}, checked: map[*playbook.Task]bool{},
	}
}

// admit keeps the hosts for which the includes around a moved task hold, and lends the play the roles that those bring.
func (m *movedTasks) admit(ctx context.Context, c schedule.Admit, hosts []*vars.Host) schedule.Admitted {
	m.takeBackRoles()
	decision, admitted := m.decisions[c.Index], c.Hosts
	for _, gate := range decision.Gates {
		admitted = slices.DeleteFunc(admitted, func(id schedule.HostID) bool { return !m.enters(ctx, hosts[id], gate.Task) })
		m.restoreRoles = append(m.restoreRoles, m.playVars.BorrowRoles(gate.Roles))
	}
	if len(admitted) > 0 && !m.passesChecks(ctx, hosts[admitted[0]], decision) {
		return schedule.Admitted{Stays: true}
	}
	for _, id := range admitted {
		m.remember(hosts[id])
	}
	return schedule.Admitted{Hosts: admitted}
}

func (m *movedTasks) enters(ctx context.Context, host *vars.Host, include *playbook.Task) bool {
	if include.When == nil {
		return true
	}
	holds, asked := m.entered[hostAtTask{host, include}]
	if asked {
		return holds
	}
	if scope, err := m.playVars.TaskScope(host, include); err == nil {
		var failing *playbook.Condition
		templar := scope.Templar().Until(ctx)
		doubt := templar.ForPlay(include.Pos, func() { failing, _ = task.FirstFalse(templar, include.When) })
		holds = failing == nil && doubt == nil
	}
	m.entered[hostAtTask{host, include}] = holds
	return holds
}

// passesChecks tests the arguments of a moved task's role, and reports nothing: the test is made again at its own place.
func (m *movedTasks) passesChecks(ctx context.Context, host *vars.Host, decision *prephase.Decision) bool {
	for _, check := range decision.Checks {
		if m.checked[check] {
			continue
		}
		m.checked[check] = true
		if m.runner.Run(ctx, task.Job{Play: m.playVars, Host: host, Task: check, Announced: &event.Task{}}).Stops() {
			return false
		}
	}
	return true
}

// remember notes a host's variables before the first moved task changes them.
func (m *movedTasks) remember(host *vars.Host) {
	if m.restoreHost[host] == nil {
		m.restoreHost[host] = host.Checkpoint()
	}
}

func (m *movedTasks) takeBackRoles() {
	for _, restore := range slices.Backward(m.restoreRoles) {
		restore()
	}
	m.restoreRoles = nil
}

func (m *movedTasks) takeBack() {
	m.takeBackRoles()
	for _, restore := range m.restoreHost {
		restore()
	}
}

func (r *batchRun) lend(c schedule.Lend) {
	j := r.jobs[c.Job]
	var hosts []*vars.Host
	for _, id := range c.Hosts {
		hosts = append(hosts, r.Hosts[id])
		r.keep(r.Hosts[id], j, false)
	}
	promise := vars.NewPromise()
	for _, effect := range j.result.MadeEffects() {
		if effect.Host != "" {
			host := r.Vars.Host(effect.Host)
			r.moved.remember(host)
			giveVariables(host, effect.Change)
		} else if change, ok := effect.Change.(action.SetVars); ok {
			promise.Set.Update(change.Vars)
		} else if change, ok := effect.Change.(action.IncludeVars); ok {
			promise.Included.Update(change.Vars)
		}
	}
	if j.Task.Register != "" {
		promise.Set.Set(j.Task.Register, j.result.Registered())
	}
	// In place, only such hosts would all have waited at the task, and so have got its result at once.
	if r.Setup.Pace() == schedule.Apart {
		j.promise = promise
		r.playVars.Promise(promise, hosts)
	}
}
