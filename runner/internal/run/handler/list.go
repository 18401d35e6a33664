// Package handler says which handlers a name means, and names them for a later run. When they run is the scheduler's business.
package handler

import (
	"slices"
	"strings"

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
	// all is in the order in which handlers run; byPriority in that in which a name finds them.
	all, byPriority []*playbook.Task
	// names are rendered, and stored are those of debts.
	names, stored map[*playbook.Task]string
}

// NewList returns an empty list.
func NewList(options Options) *List {
	return &List{Options: options, names: map[*playbook.Task]string{}, stored: map[*playbook.Task]string{}}
}

// Add appends groups of handlers. A name means its first handler in the last group that has one.
func (l *List) Add(groups [][]*playbook.Task) {
	for _, group := range groups {
		l.all = append(l.all, group...)
		l.byPriority = slices.Concat(group, l.byPriority)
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
	var found []*playbook.Task
	var listening []string
	named := false
	for _, handler := range l.byPriority {
		own := l.nameOf(handler)
		means := func(word string) bool {
			role := handler.Role
			return name == word || role != nil && strings.HasSuffix(name, word) && (name == role.Name+" : "+word || name == role.FullName()+" : "+word)
		}
		if !named && own != "" && means(own) {
			found = append(found, handler)
			named = true
		}
		if slices.ContainsFunc(handler.Listen, means) && (own == "" || !slices.Contains(listening, own)) {
			found = append(found, handler)
			listening = append(listening, own)
		}
	}
	return found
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
