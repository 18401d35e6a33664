package driver

import (
	"errors"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

func outcomeOf(result *task.Result) schedule.Outcome {
	outcome := schedule.Outcome{
		Changed: result.Changed || result.MayNotify, Notifies: len(result.Notify) > 0,
		Ignored: result.Ignored, Fatal: result.Fatal, Terminal: result.Terminal, Locked: result.HoldsLock,
	}
	switch {
	case result.PassedOver():
		outcome.Status = schedule.PassedOver
	case result.Status == event.Skipped:
		outcome.Status = schedule.Declined
	case result.Status == event.Failed:
		outcome.Status = schedule.Failed
	case result.Status == event.Unreachable:
		outcome.Status = schedule.Unreachable
	}
	return outcome
}

func (r *batchRun) report(c schedule.Report) {
	j := r.jobs[c.Job]
	result := j.result
	if result.LockFailed && errors.Is(result.Err, lock.ErrTimeout) {
		r.abort(result.Err)
	}
	r.doubtRescues(result)
	r.recordResult(j, c.Rescued)
	shown := result.Event(j.Host.Name, j.Announced)
	shown.Rescued, shown.Once, shown.OwnTask = c.Rescued, j.Once, result.OwnTask
	if !result.NoLog {
		shown.Within = r.includes.labelsOf(j.Host, c.Within, r.program)
	}
	if result.Status != event.OK || !j.Task.Includes() {
		r.Tally.Count(shown)
	}
	r.Events.Emit(shown)
}

// keep gives a host the variables of a result. The effects that are not the host's own are made only the first time.
func (r *batchRun) keep(host *vars.Host, j *job, first bool) {
	for _, effect := range j.result.MadeEffects() {
		if effect.Host == "" {
			giveVariables(host, effect.Change)
		} else if first {
			giveVariables(r.Vars.Host(effect.Host), effect.Change)
		} else {
			continue
		}
		if stats, ok := effect.Change.(action.SetStats); ok && (first || stats.PerHost) {
			r.Tally.SetStats(host.Name, stats)
		}
		if first {
			r.abort(diag.At(effect.Pos, changeInventory(r.Vars, j.Host, effect.Change)))
		}
	}
	if j.Task.Register != "" {
		host.Set(value.NewMap(j.Task.Register, j.result.Registered()))
	}
	r.playVars.Fulfil(j.promise, host)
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

func changeInventory(manager *vars.Manager, runner *vars.Host, effect action.Effect) (err error) {
	switch effect := effect.(type) {
	case action.AddHost:
		_, err = manager.Inventory.AddHost(effect.Name, effect.Groups, effect.Vars)
	case action.JoinGroup:
		_, err = manager.Inventory.AddToGroup(runner.Name, effect.Group, effect.Parents)
	default:
		return nil
	}
	manager.InventoryChanged()
	return err
}

// rescueVariables tell a rescue of the job that failed.
func rescueVariables(j *job) *value.Map {
	t, result := j.Task, j.result
	name := ""
	if value.Truthy(t.Name) {
		name = j.Announced.Name
	}
	args := result.Args
	if args == nil {
		args = value.NewMap()
	}
	var when []string
	for _, condition := range t.When {
		when = append(when, value.Str(condition.Test))
	}
	described := value.NewMap(
		"name", name, "action", t.ActionName(), "args", args, "tags", value.Strings(t.Tags), "when", value.Strings(when),
		"register", nil, "delegate_to", nil, "no_log", result.NoLog, "ignore_errors", false, "check_mode", j.Announced.Check,
	)
	if t.Register != "" {
		described.Set("register", t.Register)
	}
	if result.Delegate != "" {
		described.Set(string(playbook.DelegateTo), result.Delegate)
	}
	return value.NewMap("ansible_failed_task", value.Unsafe{Value: described}, "ansible_failed_result", result.Registered())
}
