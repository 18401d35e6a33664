package schedule

import "slices"

// walker says what one host must do in a play that is not wild, without the scheduler's help.
type walker struct {
	play *play
	host HostID
	ran  []string
	// once holds the tasks that run once, and that some host has come to.
	once     map[string]int
	notified map[*item]bool
	lost     bool
}

// walk does an item, and reports whether the host may go on.
func (w *walker) walk(it *item) bool {
	switch {
	case it.skippedBy == w.host:
	case it.Kind == Block:
		rescue := it.sections[rescueSection]
		ok := w.walkAll(it.sections[mainSection]) || rescue != nil && !w.lost && w.walkAll(rescue)
		return !w.lost && w.walkAll(it.sections[alwaysSection]) && ok
	case it.Kind == Include:
		return w.walkAll(it.included)
	case it.Kind == Meta || it.Kind == Flush:
		w.flush()
	case it.keywords.Once:
		w.once[it.name] = 1
	default:
		return w.run(it)
	}
	return true
}

func (w *walker) walkAll(items []*item) bool {
	return !slices.ContainsFunc(items, func(it *item) bool { return !w.walk(it) })
}

func (w *walker) run(task *item) bool {
	w.ran = append(w.ran, task.name)
	switch w.host {
	case task.loses:
		w.lost = !task.ignored
		return task.ignored
	case task.failsOn:
		return task.ignored
	}
	w.notified[task.handler] = true
	return true
}

func (w *walker) flush() {
	for _, handler := range w.play.handlers {
		if w.notified[handler] {
			w.ran = append(w.ran, handler.name)
		}
	}
	clear(w.notified)
}
