package python

import (
	"context"
	"fmt"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/helper"
)

// Callbacks runs the user's callback plugins. It implements stream.Plugins, and is used by one goroutine at a time.
type Callbacks struct {
	runtime *Runtime
	// out takes the plugins' messages and warnings. The run's own sink is busy while they hear of an event.
	out     event.Sink
	running []*callback
	// tried holds the paths of those that have been loaded, or found not to run.
	tried []string
	// begun holds, by id, the tasks that hosts reach at their own pace, and whether one has.
	begun map[int]bool
}

type callback struct {
	about  subject
	worker *helper.Worker
}

// Callbacks returns a new set with no plugin in it.
func (r *Runtime) Callbacks() *Callbacks { return &Callbacks{runtime: r, begun: map[int]bool{}} }

// Attach says where the plugins' output goes.
func (c *Callbacks) Attach(out event.Sink) { c.out = out }

// Add loads a plugin that the configuration names, and reports whether there is one.
func (c *Callbacks) Add(name string, stdout bool) (bool, error) {
	plugin, err := c.runtime.Catalog.Resolve(catalog.Callback, name, nil)
	if plugin.Path == "" || err != nil {
		return false, err
	}
	about := subject{catalog.Callback, plugin.Name, plugin.Path}
	if _, err := c.runtime.Catalog.Core(about.String()); err != nil {
		return false, err
	}
	err = c.load(about, stdout, true)
	if err != nil && !stdout {
		c.warn("Skipping a callback that cannot be loaded", err)
		return true, nil
	}
	return err == nil, err
}

// Running reports whether any plugin is loaded.
func (c *Callbacks) Running() bool { return len(c.running) > 0 }

func (c *Callbacks) warn(what string, err error) {
	c.out.Emit(&event.Warning{Text: what + ": " + diag.Line(err)})
}

func (c *Callbacks) load(about subject, stdout, enabled bool) error {
	if slices.Contains(c.tried, about.path) {
		return nil
	}
	c.tried = append(c.tried, about.path)
	worker, err := c.runtime.newWorker(context.Background(), about, c.runtime.Catalog.View())
	if err != nil {
		return err
	}
	loaded := &callback{about, worker}
	runs, err := c.call(loaded, "callbacks.load", "name", about.name, "stdout", stdout, "enabled", enabled)
	if runs == true {
		c.running = append(c.running, loaded)
	} else {
		worker.End()
	}
	return err
}

// loadUnnamed loads the plugins that run merely by being in a playbook's or a role's folder.
func (c *Callbacks) loadUnnamed() {
	r := c.runtime
	view := r.Catalog.View()
	for _, path := range view.Files(catalog.Callback) {
		name := catalog.Stem(path)
		enabled := slices.Contains(r.config.CallbacksEnabled, name)
		if view.Local(catalog.Callback, name) != path || r.declares(path, `CALLBACK_TYPE = ['"]stdout`) ||
			!enabled && r.declares(path, `CALLBACK_NEEDS_(ENABLED|WHITELIST) = True`) {
			continue
		}
		if err := c.load(subject{catalog.Callback, name, path}, false, enabled); err != nil {
			c.warn("Skipping a callback that cannot be loaded", err)
		}
	}
}

func (c *Callbacks) call(to *callback, operation string, args ...any) (any, error) {
	call := c.runtime.newCall(operation, args...)
	sendOutput(&call, c.out)
	result, err := to.worker.Run(context.Background(), call)
	return result, to.about.blame(err)
}

// Emit tells each plugin of an event. As in Ansible, one that fails gives a warning and harms no task.
func (c *Callbacks) Emit(e event.Event) {
	if _, starts := e.(*event.PlaybookStart); starts {
		c.loadUnnamed()
	}
	if len(c.running) == 0 {
		return
	}
	for _, h := range c.hooks(e) {
		args := withoutVaults(value.NewList(h.args...))
		for _, to := range c.running {
			if _, err := c.call(to, "callbacks.hear", "method", h.method, "args", args, "keywords", h.keywords.Clone()); err != nil {
				c.warn(fmt.Sprintf("Failure using method (%s) in callback plugin", h.method), err)
			}
		}
		c.running = slices.DeleteFunc(c.running, func(to *callback) bool { return !to.worker.Alive() })
	}
}

// hooks starts a task again for each host that comes to it at its own pace, as Ansible's free strategy does.
func (c *Callbacks) hooks(e event.Event) []hook {
	switch e := e.(type) {
	case *event.TaskStart:
		if e.Interleaved {
			c.begun[e.Task.ID] = false
		}
	case *event.HostStart:
		if again, interleaved := c.begun[e.Task.ID]; again {
			return append(hooksOf(&event.TaskStart{Task: e.Task}), hooksOf(e)...)
		} else if interleaved {
			c.begun[e.Task.ID] = true
		}
	}
	return hooksOf(e)
}

// Close lets the plugins finish what they do in the background.
func (c *Callbacks) Close() error {
	for _, to := range c.running {
		if _, err := c.call(to, "worker.finish"); err != nil {
			c.warn("A callback did not finish", err)
		}
		to.worker.End()
	}
	c.running = nil
	return nil
}
