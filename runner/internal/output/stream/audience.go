package stream

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

// audience decides what a sink may see.
type audience int

const (
	// stores and programs get no secret.
	stores audience = iota
	// people at the console get short vault values.
	people
	// reader also gets what debug was told to print.
	reader
	// asker gets the results that it asked for as they are, unless no_log hides them.
	asker
)

type outlet struct {
	event.Sink
	audience audience
}

// viewsOf returns an event as each audience sees it.
func viewsOf(e event.Event, secrets *secret.Set) [asker + 1]event.Event {
	stored := masker{secrets, secret.Strict}.event(e)
	shown := stored
	if stored != e {
		shown = masker{secrets, secret.Console}.event(e)
	}
	return [...]event.Event{stores: stored, people: shown, reader: reveal(shown, e), asker: e}
}

func (a audience) level() secret.Level {
	if a == stores {
		return secret.Strict
	}
	return secret.Console
}

// showsHostText reports whether a sink may show or keep, of this event, text that came from a host.
func (r *stream) showsHostText(e event.Event) bool {
	switch e := e.(type) {
	case *event.Result:
		wentWell := e.Status == event.OK || e.Status == event.Skipped
		return r.showsAll() || !wentWell || len(e.Diffs)+len(e.Resources)+len(e.Warnings) > 0 || e.Style == event.Verbose
	case *event.TaskStart:
		return value.HasMarkers(e.Task.Written)
	case *event.PlayStart:
		return value.HasMarkers(e.Written)
	case *event.Retry, *event.Included, *event.Message:
		return r.showsAll()
	case *event.Stats:
		return e.Custom.Len() > 0
	case *event.Output, *event.Warning, *event.Error:
		return true
	}
	return false
}

func (r *stream) showsAll() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.terse || r.plugins != nil && r.plugins.Running()
}
