package stream

import (
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/mask"
	"hoist/runner/internal/output/reporter"
)

// outlet is a sink, and what it may see.
type outlet struct {
	event.Sink
	audience reporter.Audience
}

// viewsOf returns an event as each audience sees it.
func viewsOf(e event.Event, secrets *secret.Set) [reporter.Unmasked + 1]event.Event {
	stored := mask.Event(e, secrets, secret.Strict)
	shown := stored
	if stored != e {
		shown = mask.Event(e, secrets, secret.Console)
	}
	return [...]event.Event{
		reporter.Stored:           stored,
		reporter.Console:          shown,
		reporter.ConsoleWithDebug: revealDebug(shown, e),
		reporter.Unmasked:         e,
	}
}

// revealDebug gives a masked debug result its data back, and its label if the data shows that anyway.
func revealDebug(masked, original event.Event) event.Event {
	result, ok := masked.(*event.Result)
	raw, _ := original.(*event.Result)
	if !ok || result == raw || result.Style != event.Printed || result.Status != event.OK {
		return masked
	}
	revealed := *result
	revealed.Data = raw.Data
	if raw.IsItem && strings.Contains(value.Str(reporter.Printed(raw.Data)), value.Str(raw.Label)) {
		revealed.Label = raw.Label
	}
	return &revealed
}

// showsHostText reports whether a sink may show or keep, of this event, text that came from a host.
func (s *Stream) showsHostText(e event.Event) bool {
	switch e := e.(type) {
	case *event.Result:
		wentWell := e.Status == event.OK || e.Status == event.Skipped
		return s.showsAll() || !wentWell || len(e.Diffs)+len(e.Resources)+len(e.Warnings) > 0 || e.Style == event.Verbose
	case *event.TaskStart:
		return value.HasMarkers(e.Task.Written)
	case *event.PlayStart:
		return value.HasMarkers(e.Written)
	case *event.Retry, *event.Included, *event.Message:
		return s.showsAll()
	case *event.Stats:
		return e.Custom.Len() > 0
	case *event.Output, *event.Warning, *event.Error, *event.Revised:
		return true
	}
	return false
}

func (s *Stream) showsAll() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.terse || s.plugins != nil && s.plugins.Running()
}
