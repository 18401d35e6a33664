package report

import (
	"hoist/runner/internal/event"
	"hoist/runner/internal/secret"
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
