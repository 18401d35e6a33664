package engine

import (
	"slices"
	"strconv"

	"hoist/runner/internal/event"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/value"
)

// playPlace is where a play stands in its playbook.
type playPlace struct {
	number int
	// key outlasts the edits that a failure calls for, which a number or a line would not.
	key       string
	lastFlush *playbook.Task
}

func placeOf(plays []*playbook.Play, i int) playPlace {
	written := func(play *playbook.Play) string {
		if value.Truthy(play.Name) {
			return value.Str(play.Name)
		}
		return value.Str(play.Hosts)
	}
	place, namesakes := playPlace{number: i + 1, key: written(plays[i])}, 0
	for _, earlier := range plays[:i] {
		if written(earlier) == place.key {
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

// debt is how a later run can notify the handler again.
func (b *batch) debt(handler *playbook.Task) event.Debt {
	name := b.handlerName(handler)
	if name == "" && len(handler.Listen) > 0 {
		name = handler.Listen[0]
	} else if handler.Role != nil {
		name = handler.Role.FullName() + " : " + name
	}
	return event.Debt{Play: b.setup.place.key, Handler: name}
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
		owed, debt := b.Owed[c.host.Name], b.debt(handler)
		// A record is masked, and a handler's name may hold a word that is also a password.
		masked := event.Debt{Play: b.Secrets.Mask(debt.Play), Handler: b.Secrets.Mask(debt.Handler)}
		if at := max(slices.Index(owed, debt), slices.Index(owed, masked)); at >= 0 {
			b.Owed[c.host.Name] = slices.Delete(owed, at, at+1)
			b.notify(c, []string{debt.Handler}, b.setup.Pos)
		}
	}
}
