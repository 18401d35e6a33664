// Package handler says which handlers a name means, and names them for a later run. When they run is the scheduler's business.
package handler

import (
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// Options are what a List needs.
type Options struct {
	Vars    *vars.Manager
	Play    *vars.Play
	Secrets *secret.Set
	// PlayKey names the play in a debt.
	PlayKey string
	// Debts lists, by host, the handlers that an earlier run left undone. The list removes those that it takes up.
	Debts map[string][]event.Debt
}

// List is a play's handlers in one batch. Includes add to it.
type List struct {
	Options
	// all is in the order in which handlers run.
	all []*playbook.Task
	// unindexed are the groups whose names nothing has asked for yet.
	unindexed [][]*playbook.Task
	index     index
	// names are rendered, and stored are those of debts.
	names, stored map[*playbook.Task]string
}

// NewList returns an empty list.
func NewList(options Options) *List {
	return &List{Options: options, index: newIndex(), names: map[*playbook.Task]string{}, stored: map[*playbook.Task]string{}}
}

// Add appends groups of handlers. A name means its first handler in the last group that has one.
func (l *List) Add(groups [][]*playbook.Task) {
	for _, group := range groups {
		l.all = append(l.all, group...)
		l.unindexed = append(l.unindexed, group)
	}
}

// nameOf renders a handler's name, which no host's variables may shape. It is "" if there is none.
func (l *List) nameOf(handler *playbook.Task) string {
	name, known := l.names[handler]
	if known || handler.Name == nil {
		return name
	}
	rendered, err := l.Play.Render(handler.Context, handler.Name)
	if err == nil {
		name = value.Str(rendered)
	} else if handler.Listen == nil {
		l.Vars.Events.Emit(&event.Warning{Pos: handler.Pos, Text: "Handler '" + handler.ShownName() + "' is unusable: " + err.Error()})
	}
	l.names[handler] = name
	return name
}

// Meant lists the handler of a name, and those that listen for it.
func (l *List) Meant(name string) []*playbook.Task {
	for _, group := range slices.Backward(l.unindexed) {
		for _, handler := range group {
			l.nameOf(handler) // any warnings come in the order in which a name is sought
		}
	}
	for _, group := range l.unindexed {
		for _, handler := range slices.Backward(group) {
			l.index.add(handler, l.nameOf(handler))
		}
	}
	l.unindexed = nil
	return l.index.find(name)
}

// Notify tells that a host owes the handlers of a name, and returns them. That there are none is an error or a warning, as configured.
func (l *List) Notify(host, name string, pos diag.Pos) ([]*playbook.Task, error) {
	handlers := l.Meant(name)
	for _, handler := range handlers {
		l.Vars.Events.Emit(&event.Notified{Host: host, Debt: l.Debt(handler)})
	}
	if len(handlers) > 0 {
		return handlers, nil
	}
	var known []string
	for _, handler := range l.all {
		known = append(append(known, l.nameOf(handler)), handler.Listen...)
	}
	err := diag.Errorf(pos, "The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", name).
		WithHint(diag.Suggest(name, known))
	if l.Vars.Config.ErrorOnMissingHandler {
		return nil, err
	}
	l.Vars.Events.Emit(&event.Warning{Pos: pos, Text: err.Error()})
	return nil, nil
}
