package mask

import "hoist/runner/internal/base/event"

// NoLog drops the parts of a no_log task's events that the run leaves whole. It returns nil for an event that must not be seen at all.
func NoLog(e event.Event) event.Event {
	switch e := e.(type) {
	case *event.Result:
		if e.NoLog {
			bare := *e
			bare.Diffs, bare.Resources, bare.Warnings, bare.Err = nil, nil, nil, nil
			if bare.Style != event.Silent {
				bare.Style = event.Plain
			}
			return &bare
		}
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
