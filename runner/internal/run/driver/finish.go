package driver

import (
	"cmp"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/run/schedule"
)

// finish hands the hosts' fates to the tally, and tells of those that were stopped.
func (r *batchRun) finish(end schedule.Finish) {
	r.end = &end
	if end.TooManyFailed {
		r.Events.Emit(&event.NoHostsRemaining{})
	}
	for _, casualty := range end.Casualties {
		name := r.Hosts[casualty.Host].Name
		switch casualty.Fate {
		case schedule.Broken:
			r.Tally.Failed[name] = true
		case schedule.Lost:
			r.Tally.Lost[name] = true
		case schedule.Unfinished:
			r.Tally.Unfinished[name] = true
		}
		if stop := casualty.Stop; stop.Reason != schedule.NotStopped {
			r.Events.Emit(&event.HostStopped{Host: name, Reason: explain(stop.Reason, r.jobs[stop.Job], r.Secrets)})
		}
	}
}

func explain(reason schedule.Reason, cause *job, secrets *secret.Set) string {
	switch reason {
	case schedule.FailedElsewhere:
		return "'" + maskedTitle(cmp.Or(cause.result.OwnTask, cause.Announced), secrets) + "' failed on " + cause.Host.Name
	case schedule.SetupFailed:
		return "the setup task '" + maskedTitle(cause.Announced, secrets) + "' failed"
	case schedule.TooManyFailed:
		return "more hosts failed than max_fail_percentage allows"
	}
	return "the run ended early"
}

// maskedTitle is a task's title for a text that is not masked again.
func maskedTitle(announced *event.Task, secrets *secret.Set) string {
	masked := *announced
	masked.Name = secrets.MaskName(secret.Strict, announced.Name, announced.Written)
	return masked.Title()
}
