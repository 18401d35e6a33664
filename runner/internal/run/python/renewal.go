package python

import (
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/helper"
)

// Ansible forks for each task, so what a plugin remembers lasts no longer than that. A worker here
// lasts until a task changes something that its plugins may have read.

// changes counts the tasks that may have changed something.
type changes struct{ anywhere, controller int }

// pooled is a worker that serves one call after another.
type pooled struct {
	*helper.Worker
	// born is the count from before it was forked.
	born changes
	// readsHosts is set once it has run a kind of plugin that commonly asks other machines.
	readsHosts bool
}

func (w *pooled) noteUse(kind catalog.Kind) {
	w.readsHosts = w.readsHosts || kind == catalog.Lookup || kind == catalog.Action
}

func (w *pooled) isCurrent(now changes) bool {
	return w.born.controller == now.controller && (!w.readsHosts || w.born == now)
}

// NoteChange says that a task may have changed a host, or the controller.
func (r *Runtime) NoteChange(controller bool) {
	r.workers.mu.Lock()
	defer r.workers.mu.Unlock()
	r.workers.changes.anywhere++
	if controller {
		r.workers.changes.controller++
	}
}
