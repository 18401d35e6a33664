package handler

import (
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// Debt is how a later run can notify the handler again. It is stored as it is, so a name that has a secret
// rendered into it is given as it is written. That also outlasts a change of the secret.
func (l *List) Debt(handler *playbook.Task) event.Debt {
	stored, known := l.stored[handler]
	if !known {
		stored = l.notifiedAs(handler)
		if name := l.nameOf(handler); l.Secrets.MaskName(secret.Strict, name, handler.ShownName()) != name {
			stored = l.writtenAs(handler)
		}
		l.stored[handler] = stored
	}
	return event.Debt{Play: l.PlayKey, Handler: stored}
}

// notifiedAs is a name that notifies the handler.
func (l *List) notifiedAs(handler *playbook.Task) string {
	name := l.nameOf(handler)
	if name == "" && len(handler.Listen) > 0 {
		return handler.Listen[0]
	}
	return inRole(handler, name)
}

// writtenAs is the handler's name before it is rendered, and a count if an earlier handler has the same.
func (l *List) writtenAs(handler *playbook.Task) string {
	written, namesakes := inRole(handler, handler.ShownName()), 0
	for _, earlier := range l.all[:max(slices.Index(l.all, handler), 0)] {
		if inRole(earlier, earlier.ShownName()) == written {
			namesakes++
		}
	}
	if namesakes > 0 {
		written += " #" + strconv.Itoa(namesakes+1)
	}
	return written
}

func inRole(handler *playbook.Task, name string) string {
	if handler.Role != nil {
		return handler.Role.FullName() + " : " + name
	}
	return name
}

// HasDebts reports whether a host has debts of this play.
func (l *List) HasDebts(host string) bool { return slices.ContainsFunc(l.Debts[host], l.isOfPlay) }

func (l *List) isOfPlay(debt event.Debt) bool { return l.standsFor(debt.Play, l.PlayKey, l.Play.Pos) }

// TakeDebts removes a host's debts for the handlers that some names mean, and returns the names to notify for them.
// So a task that has nothing left to change notifies what it did in the earlier run, and the handler runs at the flush
// where it was due, not ahead of the tasks that it needs.
func (l *List) TakeDebts(host string, names []string) []string {
	var taken []string
	for _, name := range names {
		if len(l.Debts[host]) > 0 {
			taken = append(taken, l.take(host, l.Meant(name))...)
		}
	}
	return taken
}

// TakeAllDebts is TakeDebts for every handler of the play.
func (l *List) TakeAllDebts(host string) []string { return l.take(host, l.all) }

func (l *List) take(host string, handlers []*playbook.Task) []string {
	var names []string
	for _, handler := range handlers {
		debts := l.Debts[host]
		if at := slices.IndexFunc(debts, func(debt event.Debt) bool { return l.isFor(debt, handler) }); at >= 0 {
			l.Debts[host] = slices.Delete(debts, at, at+1)
			names = append(names, l.notifiedAs(handler))
		}
	}
	return names
}

// isFor takes either form of a handler's name, since the two runs need not know the same secrets.
func (l *List) isFor(debt event.Debt, handler *playbook.Task) bool {
	if !l.isOfPlay(debt) {
		return false
	}
	_, templated := handler.Name.(*value.Template)
	return l.standsFor(debt.Handler, l.notifiedAs(handler), handler.Pos) || templated && debt.Handler == l.writtenAs(handler)
}

// standsFor reports whether a record's text stands for the name written at pos.
// A record of format 1 may have secrets masked in it, or all of it but its role if its file is encrypted.
func (l *List) standsFor(stored, name string, pos diag.Pos) bool {
	switch {
	case stored == name:
		return true
	case !strings.Contains(stored, secret.Masked):
		return false
	case stored == l.Secrets.MaskAt(secret.Console, name):
		return true
	}
	before, after, _ := strings.Cut(stored, secret.Masked)
	_, encrypted, _ := l.Vars.Files.ReadPlain(pos.File)
	return encrypted && strings.HasPrefix(name, before) && strings.HasSuffix(name, after)
}
