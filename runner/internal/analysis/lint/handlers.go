package lint

import (
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// notification is one name under one notify.
type notification struct {
	name string
	pos  diag.Pos
	at   reach
}

func (w *walker) addHandlers(groups [][]*playbook.Task, at reach) {
	at.conditional = true
	for _, handler := range slices.Concat(groups...) {
		w.handlers = append(w.handlers, handler)
		w.task(handler, at)
	}
}

// noteNotify records what a task notifies.
func (w *walker) noteNotify(task *playbook.Task, at reach) {
	for setting := range task.Settings(playbook.Notify) {
		for _, entry := range value.Listify(setting.Value) {
			found := w.render(task, entry)
			if !found.certain(task, entry, at) {
				continue
			}
			for _, v := range found.values {
				for _, name := range value.Listify(v) {
					w.notified = append(w.notified, notification{value.Str(name), setting.Pos, at})
				}
			}
		}
		return
	}
}

// notifications reports the names that none of the play's handlers answers to.
func (w *walker) notifications() {
	known, doubt := w.handlerNames()
	if w.missedRole {
		doubt = "a role that could not be followed may have it"
	} else if !w.vars.Config.ErrorOnMissingHandler {
		doubt = "error_on_missing_handler is off"
	}
	for _, n := range w.notified {
		if !slices.Contains(known, n.name) {
			err := diag.Errorf(n.pos, "The requested handler '%s' was not found", n.name).WithHint(diag.Suggest(n.name, known))
			w.report(n.at.doubting(doubt), n.pos, err)
		}
	}
}

func (w *walker) handlerNames() (known []string, doubt string) {
	for _, handler := range w.handlers {
		known = append(known, handler.Listen...)
		if handler.Name == nil {
			continue
		}
		found := w.render(handler, handler.Name)
		if len(found.values) == 0 {
			doubt = "a handler's name is not known before the run"
		}
		for _, v := range found.values {
			name := value.Str(v)
			known = append(known, name)
			if handler.Role != nil {
				known = append(known, handler.Role.Name+" : "+name, handler.Role.FullName()+" : "+name)
			}
		}
	}
	return known, doubt
}
