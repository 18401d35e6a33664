package engine

import (
	"cmp"
	"errors"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
	runtask "hoist/runner/internal/run/task"
)

// settle reports a job's result, applies it to its host, and moves the host on.
func (b *batch) settle(j *job) {
	b.report(j)
	b.keep(j.cursor, j, true)
	b.proceed(j.cursor, j, true)
}

// report counts a job's result and tells of it.
func (b *batch) report(j *job) {
	r := j.result
	if errors.Is(r.Err, lock.ErrTimeout) && r.LockFailed {
		b.abort(r.Err)
	}
	shown := r.Event(j.cursor.host.Name, j.announced)
	shown.Rescued = r.Status == event.Failed && !r.Ignored && !r.Terminal && j.cursor.rescuable()
	shown.Once, shown.OwnTask = j.once, r.OwnTask
	// A host is not at a task that was moved to the pre-phase.
	if r.WentWrong() && !r.NoLog && j.cursor.task == j.task {
		shown.Within = j.cursor.includedItems()
	}
	if r.Status != event.OK || !j.task.Includes() {
		b.count(shown)
	}
	b.Events.Emit(shown)
}

// keep gives a host the variables of a result. The effects that are not the host's own are made only for the one that ran it.
func (b *batch) keep(c *cursor, j *job, ran bool) {
	r := j.result
	for _, effect := range r.MadeEffects() {
		b.apply(c, j, effect, ran)
	}
	if j.task.Register != "" {
		c.host.Set(value.NewMap(j.task.Register, r.Registered()))
	}
}

func giveVariables(host *vars.Host, effect action.Effect) {
	switch effect := effect.(type) {
	case action.SetVars:
		host.Set(effect.Vars)
	case action.IncludeVars:
		host.Include(effect.Vars)
	case action.AddFacts:
		host.AddFacts(effect.Facts)
	}
}

func (b *batch) apply(c *cursor, j *job, placed runtask.Effect, ran bool) {
	host := c.host
	if placed.Host != "" {
		if host = b.Vars.Host(placed.Host); !ran {
			return
		}
	}
	giveVariables(host, placed.Change)
	var err error
	switch effect := placed.Change.(type) {
	case action.SetStats:
		if ran || effect.PerHost {
			b.setStats(c.host.Name, effect)
		}
	case action.AddHost:
		if ran {
			_, err = b.Vars.Inventory.AddHost(effect.Name, effect.Groups, effect.Vars)
			b.Vars.InventoryChanged()
		}
	case action.JoinGroup:
		if ran {
			_, err = b.Vars.Inventory.AddToGroup(j.cursor.host.Name, effect.Group, effect.Parents)
			b.Vars.InventoryChanged()
		}
	}
	if err != nil {
		b.abort(diag.At(placed.Pos, err))
	}
}

// proceed moves a host on from a result, its own or one that it shares.
func (b *batch) proceed(c *cursor, j *job, ran bool) {
	r := j.result
	if r.Status != event.Skipped && r.Status != event.Unreachable && (ran || b.setup.strategy != linear) {
		c.ranIn(j.task.Role)
	}
	switch {
	case !r.Stops():
		if ran && r.Status == event.OK && r.Changed {
			b.notify(c, r.Notify, j.task.Pos)
		}
		b.takeUpOwedAt(c, r.Notify)
		b.advance(c)
	case !ran:
		b.stop(c, j)
	case b.ctx.Err() != nil:
		c.stopped = "the run was interrupted"
	case r.Status == event.Unreachable || r.Terminal || c.task == nil: // the last when another host has ended the play meanwhile
		c.lost = r.Status == event.Unreachable
		c.failed = c.failed || !c.lost
		b.drop(c)
	default:
		b.payHandler(c, false)
		b.failWith(c, j)
	}
}

// stop fails a host because another one failed.
func (b *batch) stop(c *cursor, j *job) {
	if c.task == nil {
		return
	}
	if !c.rescuable() {
		c.stopped = b.failureNote(j)
	}
	b.failWith(c, j)
}

func (b *batch) failureNote(j *job) string {
	return "'" + b.storedTitle(cmp.Or(j.result.OwnTask, j.announced)) + "' failed on " + j.cursor.host.Name
}

func (b *batch) failWith(c *cursor, j *job) {
	if c.rescuable() {
		tellRescue(c, j)
	}
	b.fail(c)
}

func tellRescue(c *cursor, j *job) {
	c.host.Set(value.NewMap("ansible_failed_task", describe(j), "ansible_failed_result", j.result.Registered()))
}

// describe gives ansible_failed_task.
func describe(j *job) any {
	task := j.task
	name := ""
	if value.Truthy(task.Name) {
		name = j.announced.Name
	}
	args := j.result.Args
	if args == nil {
		args = value.NewMap()
	}
	var when []string
	for _, condition := range task.When {
		when = append(when, value.Str(condition.Test))
	}
	described := value.NewMap(
		"name", name, "action", task.ActionName(), "args", args, "tags", value.Strings(task.Tags), "when", value.Strings(when),
		"register", nil, "delegate_to", nil, "no_log", j.result.NoLog, "ignore_errors", false, "check_mode", j.announced.Check,
	)
	if task.Register != "" {
		described.Set("register", task.Register)
	}
	if j.result.Delegate != "" {
		described.Set(string(playbook.DelegateTo), j.result.Delegate)
	}
	return value.Unsafe{Value: described}
}
