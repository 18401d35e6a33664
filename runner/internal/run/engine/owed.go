package engine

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

// playPlace is where a play stands in its playbook.
type playPlace struct {
	number int
	// key outlasts the edits that a failure calls for, which a number or a line would not.
	key       string
	lastFlush *playbook.Task
}

func writtenName(play *playbook.Play) string {
	if value.Truthy(play.Name) {
		return value.Str(play.Name)
	}
	return value.Str(play.Hosts)
}

func placeOf(plays []*playbook.Play, i int) playPlace {
	place, namesakes := playPlace{number: i + 1, key: writtenName(plays[i])}, 0
	for _, earlier := range plays[:i] {
		if writtenName(earlier) == place.key {
			namesakes++
		}
	}
	if namesakes > 0 {
		place.key += " #" + strconv.Itoa(namesakes+1)
	}
	plays[i].Body.Walk(func(task *playbook.Task) {
		if task.Implicit && task.Kind == playbook.Meta && task.MetaAction() == "flush_handlers" {
			place.lastFlush = task
		}
	})
	return place
}

// debt is how a later run can notify the handler again. It is stored as it is, so a name that has a secret
// rendered into it is given as it is written. That also outlasts a change of the secret.
func (b *batch) debt(handler *playbook.Task) event.Debt {
	stored, known := b.handlers.stored[handler]
	if !known {
		stored = b.notifiedAs(handler)
		if name := b.handlerName(handler); b.Secrets.MaskName(secret.Strict, name, handler.ShownName()) != name {
			stored = b.writtenAs(handler)
		}
		if b.handlers.stored == nil {
			b.handlers.stored = map[*playbook.Task]string{}
		}
		b.handlers.stored[handler] = stored
	}
	return event.Debt{Play: b.setup.place.key, Handler: stored}
}

// notifiedAs is a name that notifies the handler.
func (b *batch) notifiedAs(handler *playbook.Task) string {
	name := b.handlerName(handler)
	if name == "" && len(handler.Listen) > 0 {
		return handler.Listen[0]
	}
	return inRole(handler, name)
}

// writtenAs is the handler's name before it is rendered, and a count if an earlier handler has the same.
func (b *batch) writtenAs(handler *playbook.Task) string {
	written, namesakes := inRole(handler, handler.ShownName()), 0
	for _, earlier := range b.handlers.all[:max(slices.Index(b.handlers.all, handler), 0)] {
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

// takeUpOwedAt lets a task that has nothing left to change notify what it did in the earlier run,
// so that the handler runs at the flush where it was due, and not ahead of the tasks that it needs.
func (b *batch) takeUpOwedAt(c *cursor, notifies []string) {
	if len(b.Owed[c.host.Name]) > 0 {
		for _, name := range notifies {
			b.takeUpOwed(c, b.meant(name))
		}
	}
}

// takeUpOwed notifies those of the handlers that an earlier run left undone.
func (b *batch) takeUpOwed(c *cursor, handlers []*playbook.Task) {
	if len(b.Owed[c.host.Name]) == 0 {
		return
	}
	for _, handler := range handlers {
		owed := b.Owed[c.host.Name]
		if at := slices.IndexFunc(owed, func(debt event.Debt) bool { return b.isOwed(handler, debt) }); at >= 0 {
			b.Owed[c.host.Name] = slices.Delete(owed, at, at+1)
			b.notify(c, []string{b.notifiedAs(handler)}, b.setup.Pos)
		}
	}
}

// isOwed takes either form of a handler's name, since the two runs need not know the same secrets.
func (b *batch) isOwed(handler *playbook.Task, debt event.Debt) bool {
	if !b.storedFor(debt.Play, b.setup.place.key, b.setup.Pos) {
		return false
	}
	_, templated := handler.Name.(*value.Template)
	return b.storedFor(debt.Handler, b.notifiedAs(handler), handler.Pos) || templated && debt.Handler == b.writtenAs(handler)
}

// storedFor reports whether a record's text stands for the name written at pos.
// A record of format 1 may have secrets masked in it, or all of it but its role if its file is encrypted.
func (b *batch) storedFor(stored, name string, pos diag.Pos) bool {
	switch {
	case stored == name:
		return true
	case !strings.Contains(stored, secret.Masked):
		return false
	case stored == b.Secrets.MaskAt(secret.Console, name):
		return true
	}
	before, after, _ := strings.Cut(stored, secret.Masked)
	_, encrypted, _ := b.Vars.Files.ReadPlain(pos.File)
	return encrypted && strings.HasPrefix(name, before) && strings.HasSuffix(name, after)
}
