package driver

import (
	"fmt"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// perform carries out one command, and returns the answer if it is a question.
func (r *batchRun) perform(command schedule.Command) schedule.Completion {
	switch c := command.(type) {
	case schedule.Inspect:
		return r.inspect(c)
	case schedule.Confirm:
		return r.confirm(r.program.task(c.Task))
	case schedule.RunMeta:
		return r.runMeta(c)
	case schedule.Load:
		return r.load(r.jobs[c.Job])
	case schedule.Unfold:
		return r.unfold(c.Node)
	case schedule.Notify:
		return r.notify(c)
	case schedule.FindHandlers:
		return r.findHandlers(c)
	case schedule.Admit:
		return r.moved.admit(r.ctx, c, r.Hosts)

	case schedule.Run:
		r.run(c)
	case schedule.Report:
		r.report(c)
	case schedule.Keep:
		r.keep(r.Hosts[c.Host], r.jobs[c.Job], c.First)
	case schedule.Lend:
		r.lend(c)
	case schedule.Forget:
		delete(r.jobs, c.Job)
	case schedule.ReportIncluded:
		r.includes.report(r.Events)
	case schedule.ReportHandled:
		r.Events.Emit(&event.HandlerDone{Host: r.Hosts[c.Host].Name, Debt: r.handlers.Debt(r.program.task(c.Handler))})
	case schedule.Rescue:
		r.Hosts[c.Host].Set(rescueVariables(r.jobs[c.Job]))
	case schedule.Remove:
		r.playVars.SetRemoved(r.Hosts[c.Host].Name, true)
	case schedule.ReportDone:
		r.Ahead.Leave(r.Hosts[c.Host].Name)
		r.Events.Emit(&event.HostDone{Host: r.Hosts[c.Host].Name, Failed: c.Failed})
	case schedule.SetLock:
		r.setLock(c.Held)
	case schedule.BeginPrePhase:
		r.Events.Emit(&event.PrePhaseStart{Tasks: len(r.Plan.Hoisted())})
	case schedule.EndPrePhase:
		r.moved.takeBack()
		if c.Begun {
			r.Events.Emit(&event.PrePhaseEnd{Failed: c.Failed})
		}
	case schedule.Finish:
		r.finish(c)
	default:
		panic(fmt.Sprintf("the driver lacks the command %T", command))
	}
	return nil
}

// inspect reads the keywords that decide how a task is scheduled. A fault in one is left for the task to meet and report.
func (r *batchRun) inspect(c schedule.Inspect) schedule.Inspected {
	host, t := r.Hosts[c.Host], r.program.task(c.Task)
	keywords := task.KeywordsFor(r.playVars, host, t)
	runOnce := keywords.Flag(playbook.RunOnce, false)
	return schedule.Inspected{
		Once:          runOnce || t.Module.OncePerBatch() || r.Plan.SharedInstall(t, host),
		Unshared:      !runOnce && t.Module.OncePerBatch(),
		Throttle:      keywords.Number(playbook.Throttle, 0),
		Fatal:         keywords.Flag(playbook.AnyErrorsFatal, r.Vars.Config.AnyErrorsFatal),
		InstallsAlone: len(r.Hosts) == 1 && r.Plan.InstallsAlone(t),
	}
}

func (r *batchRun) confirm(t *playbook.Task) schedule.Confirmed {
	answer, err := prompt.Line(r.ctx, "Perform task: TASK: "+t.Title()+" (N)o/(y)es/(c)ontinue: ")
	if err != nil {
		r.abort(diag.Errorf(t.Pos, "--step got no answer: %w", err))
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	r.Step = answer != "c" && answer != "continue"
	return schedule.Confirmed{Yes: answer == "y" || answer == "yes", All: !r.Step}
}

func (r *batchRun) run(c schedule.Run) {
	host, t := r.Hosts[c.Host], r.program.task(c.Task)
	announced := r.banners.announce(host, t, c.Banner)
	j := &job{id: c.Job, Job: task.Job{Play: r.playVars, Kept: r.Kept, Host: host, Task: t, Announced: announced, Once: c.Once}}
	// A failure that is every host's may take another to its own rescue.
	shared := c.Once || t.Setting(playbook.AnyErrorsFatal) != nil || r.Vars.Config.AnyErrorsFatal
	j.PastRescue = !r.program.hasRescue || !c.Rescuable && !shared
	if r.Preview != nil {
		r.previewJob(&j.Job)
	}
	r.readAhead(&j.Job, c.Host, c.Task)
	r.jobs[c.Job] = j
	r.Events.Emit(&event.HostStart{Host: host.Name, Task: announced})
	r.workers.start(r.ctx, j)
}

// setLock takes the project's lock or lets it go. Failing to get it ends the run.
func (r *batchRun) setLock(wanted bool) {
	switch {
	case wanted == r.holdsLock:
	case wanted:
		err := r.Lock.Acquire(r.ctx)
		r.holdsLock = err == nil
		r.Ahead.Drop()
		r.abort(err)
	default:
		r.holdsLock = false
		r.Lock.Release()
	}
}
