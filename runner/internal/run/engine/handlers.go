package engine

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// handlerList is a play's handlers. Includes add to it.
type handlerList struct {
	// all is in the order in which handlers run; byPriority in that in which a name finds them.
	all, byPriority []*playbook.Task
	// names are rendered, and stored are those of debts.
	names, stored map[*playbook.Task]string
}

func (h *handlerList) add(groups [][]*playbook.Task) {
	for _, group := range groups {
		h.all = append(h.all, group...)
		h.byPriority = slices.Concat(group, h.byPriority)
	}
}

// handlerName renders a handler's name, which no host's variables may shape. It is "" if there is none.
func (b *batch) handlerName(handler *playbook.Task) string {
	name, known := b.handlers.names[handler]
	if known || handler.Name == nil {
		return name
	}
	rendered, err := b.play.Render(handler.Context, handler.Name)
	if err == nil {
		name = value.Str(rendered)
	} else if handler.Listen == nil {
		b.Events.Emit(&event.Warning{Pos: handler.Pos, Text: "Handler '" + handler.ShownName() + "' is unusable: " + err.Error()})
	}
	if b.handlers.names == nil {
		b.handlers.names = map[*playbook.Task]string{}
	}
	b.handlers.names[handler] = name
	return name
}

// meant lists the handler of a name, and those that listen for it.
func (b *batch) meant(name string) []*playbook.Task {
	var found []*playbook.Task
	var listening []string
	named := false
	for _, handler := range b.handlers.byPriority {
		own := b.handlerName(handler)
		means := func(word string) bool {
			role := handler.Role
			return name == word || role != nil && strings.HasSuffix(name, word) && (name == role.Name+" : "+word || name == role.FullName()+" : "+word)
		}
		if !named && own != "" && means(own) {
			found, named = append(found, handler), true
		}
		if slices.ContainsFunc(handler.Listen, means) && (own == "" || !slices.Contains(listening, own)) {
			found, listening = append(found, handler), append(listening, own)
		}
	}
	return found
}

func (b *batch) notify(c *cursor, names []string, pos diag.Pos) {
	for _, name := range names {
		handlers := b.meant(name)
		if len(handlers) == 0 {
			b.missingHandler(name, pos)
		}
		for _, handler := range handlers {
			b.Events.Emit(&event.Notified{Host: c.host.Name, Debt: b.debt(handler)})
		}
		if c.flushing() {
			c.owe(handlers)
		} else if len(handlers) > 0 && !slices.Contains(c.notified, name) {
			c.notified = append(c.notified, name)
		}
	}
}

func (b *batch) missingHandler(name string, pos diag.Pos) {
	var known []string
	for _, handler := range b.handlers.all {
		known = append(append(known, b.handlerName(handler)), handler.Listen...)
	}
	err := diag.Errorf(pos, "The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", name).
		WithHint(diag.Suggest(name, known))
	if b.Vars.Config.ErrorOnMissingHandler {
		b.abort(err)
	} else {
		b.Events.Emit(&event.Warning{Pos: pos, Text: err.Error()})
	}
}

func (c *cursor) owe(handlers []*playbook.Task) {
	for _, handler := range handlers {
		if c.owed == nil {
			c.owed = map[*playbook.Task]bool{}
		}
		c.owed[handler] = true
	}
}

// flush takes a host through the handlers that it owes. Names are resolved only now, since an include may have redefined one.
func (b *batch) flush(c *cursor) {
	for _, name := range c.notified {
		c.owe(b.meant(name))
	}
	c.notified = nil
	c.frames = append(c.frames, frame{flushing: true})
	b.seek(c)
}

// payHandler notes that a host is past the handler that it was at, if it was at one.
func (b *batch) payHandler(c *cursor, succeeded bool) {
	if len(c.frames) == 0 || !c.top().flushing {
		return
	}
	delete(c.owed, c.task)
	if succeeded {
		b.Events.Emit(&event.HandlerDone{Host: c.host.Name, Debt: b.debt(c.task)})
	}
}
