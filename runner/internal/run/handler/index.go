package handler

import (
	"cmp"
	"slices"

	"hoist/runner/internal/project/playbook"
)

// index finds handlers by each spelling of what notifies them.
type index struct {
	named     map[string]ranked
	listening map[string]map[listener]ranked
	count     int
}

// ranked is a handler, which hides those of a lower rank.
type ranked struct {
	handler *playbook.Task
	rank    int
}

// listener is equal for the handlers of which only one hears a notification: those of one name.
type listener struct {
	name    string
	unnamed *playbook.Task
}

func newIndex() index {
	return index{named: map[string]ranked{}, listening: map[string]map[listener]ranked{}}
}

// add ranks a handler above all so far. name is its rendered name, or "".
func (x *index) add(handler *playbook.Task, name string) {
	x.count++
	entry, key := ranked{handler, x.count}, listener{name: name}
	if name == "" {
		key.unnamed = handler
	} else {
		for _, spelling := range spellings(handler, name) {
			x.named[spelling] = entry
		}
	}
	for _, topic := range handler.Listen {
		for _, spelling := range spellings(handler, topic) {
			if x.listening[spelling] == nil {
				x.listening[spelling] = map[listener]ranked{}
			}
			x.listening[spelling][key] = entry
		}
	}
}

func spellings(handler *playbook.Task, word string) []string {
	if role := handler.Role; role != nil {
		return []string{word, role.Name + " : " + word, role.FullName() + " : " + word}
	}
	return []string{word}
}

// find lists the handler of a name and those that listen for it, from the highest rank down.
func (x *index) find(name string) []*playbook.Task {
	var found []ranked
	if entry, ok := x.named[name]; ok {
		found = append(found, entry)
	}
	for _, entry := range x.listening[name] {
		found = append(found, entry)
	}
	slices.SortFunc(found, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	var handlers []*playbook.Task
	for _, entry := range found {
		handlers = append(handlers, entry.handler)
	}
	return handlers
}
