package mask

import "hoist/runner/internal/base/event"

// NoLog drops the parts of a no_log task's events that the run leaves whole. It returns nil for an event that must not be seen at all.
func NoLog(e event.Event) event.Event {
	switch e := e.(type) {
	case *event.Result:
		if e.NoLog || e.Foresight != nil {
			return bareResult(*e)
		}
	case *event.Revised:
		return &event.Revised{Steps: e.Steps, Cause: causeWithoutHidden(e.Cause, false)}
	case *event.Retry:
		if e.Task.NoLog {
			bare := *e
			bare.Data = nil
			return &bare
		}
	case *event.Output:
		if e.Task.NoLog {
			return nil
		}
	}
	return e
}

func bareResult(r event.Result) *event.Result {
	if r.Foresight != nil {
		r.Foresight = withoutHidden(*r.Foresight, r.NoLog)
	}
	if r.NoLog {
		r.Diffs, r.Resources, r.Warnings, r.Err = nil, nil, nil, nil
		if r.Style != event.Silent {
			r.Style = event.Plain
		}
	}
	return &r
}
