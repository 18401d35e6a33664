package python

import (
	"cmp"

	"hoist/runner/internal/module/foreign"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/payload"
)

// Module is a module of the user's, an action plugin, or the two together. It implements task.Runnable.
type Module struct {
	runtime        *Runtime
	module, action catalog.Plugin
	// missing is why a task with this module fails, if it runs.
	missing error
}

// FullName is the name with its collection. That of a library/ module has none.
func (m *Module) FullName() string {
	if m.module.Path == "" && m.action.Path != "" {
		return m.action.Name
	}
	return m.module.Name
}

// OncePerBatch implements playbook.ForeignModule.
func (m *Module) OncePerBatch() bool {
	return m.action.Path != "" && m.runtime.declares(m.action.Path, "BYPASS_HOST_LOOP = True")
}

// Needs is what a task with a module depends on.
type Needs struct {
	// Path is the action plugin's file, or else the module's.
	Path string
	// Core is ansible-core on the controller. HostPython is a Python on the host.
	Core, HostPython bool
}

// Needs reads the module's file, and reaches no host. The error is what would fail the task for want of something on the controller.
func (m *Module) Needs() (Needs, error) {
	needs := Needs{Path: cmp.Or(m.action.Path, m.module.Path), Core: m.action.Path != ""}
	if m.missing != nil {
		return Needs{Core: true, HostPython: true}, m.missing
	}
	if m.module.Path != "" {
		source, err := payload.Read(m.module.Path)
		if err != nil && !needs.Core { // a module with an action may be nothing but documentation
			return needs, err
		}
		needs.Core = needs.Core || source.Style == foreign.Python
		needs.HostPython = err == nil && (source.Style == foreign.Python || isPython(source.Shebang))
	}
	if !needs.Core {
		return needs, nil
	}
	_, err := m.runtime.Catalog.Core(needs.Path)
	return needs, err
}

// Run runs one task.
func (m *Module) Run(c *action.Context) (*action.Outcome, error) {
	if m.missing != nil {
		return nil, m.missing
	}
	if m.action.Path != "" {
		return m.runtime.runAction(c, m.action)
	}
	return action.Done(m.runtime.runModule(c, m.module, calledAs(c, m.module.Name)))
}

// calledAs is the module's name as the task wrote it.
func calledAs(c *action.Context, resolved string) string {
	if name, plain := c.Task.Action.(string); plain {
		return name
	}
	return resolved
}
