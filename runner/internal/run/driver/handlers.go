package driver

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/run/schedule"
)

func (r *batchRun) notify(c schedule.Notify) schedule.Notified {
	j, host := r.jobs[c.Job], r.Hosts[c.Host].Name
	answer := schedule.Notified{Host: c.Host}
	if c.Changed {
		r.addNotified(&answer, j.result.Notify, j.Task.Pos)
		if r.Preview != nil {
			r.noteNotified(r.Hosts[c.Host], j.result, answer.Handlers)
		}
	}
	r.addNotified(&answer, r.handlers.TakeDebts(host, j.result.Notify), r.Setup.Play.Pos)
	answer.HasDebts = r.handlers.HasDebts(host)
	return answer
}

func (r *batchRun) findHandlers(c schedule.FindHandlers) schedule.HandlersFound {
	debts := schedule.Notified{Host: c.Host}
	if c.WithDebts {
		r.addNotified(&debts, r.handlers.TakeAllDebts(r.Hosts[c.Host].Name), r.Setup.Play.Pos)
	}
	answer := schedule.HandlersFound{Host: c.Host, Handlers: debts.Handlers}
	for _, name := range c.Names {
		answer.Handlers = append(answer.Handlers, r.program.addAll(r.handlers.Meant(name))...)
	}
	return answer
}

func (r *batchRun) addNotified(answer *schedule.Notified, names []string, pos diag.Pos) {
	for _, name := range names {
		handlers, err := r.handlers.Notify(r.Hosts[answer.Host].Name, name, pos)
		r.abort(err)
		if len(handlers) > 0 {
			answer.Names = append(answer.Names, name)
			answer.Handlers = append(answer.Handlers, r.program.addAll(handlers)...)
		}
	}
}
