package invocation

import (
	"cmp"
	"context"

	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/run/python"
)

// Sources choose a project's hosts, variables and vault passwords. OpenProject fills in the other options.
type Sources = project.Options

// OpenProject may prompt for vault passwords, and runs password and inventory scripts.
func (inv *Invocation) OpenProject(ctx context.Context, s Sources) (*project.Project, error) {
	s.Config, s.Secrets, s.Events = inv.Config, &inv.Secrets, inv.events()
	s.Plugins = func(p *project.Project) project.Plugins {
		plugins := inv.Python()
		plugins.Events, plugins.Keyring, plugins.Loader = p.Events, p.Keyring, p.Loader
		plugins.ExtraVars, plugins.FlushCache = p.ExtraVars, s.FlushCache
		return plugins
	}
	return project.Open(ctx, s)
}

// Python returns the runtime of the user's plugins, which the output, the project and the run share.
func (inv *Invocation) Python() *python.Runtime {
	if inv.python == nil {
		inv.python = python.New(inv.Config)
		inv.python.Verbosity = inv.Verbosity
	}
	return inv.python
}

// PlaybookDir returns the folder that stands in for a playbook's: the given one, the configured one, or the current one.
func (inv *Invocation) PlaybookDir(given string) string {
	return config.ExpandPath(cmp.Or(given, inv.Config.PlaybookDir, "."), "")
}

// UsePlaybookDir takes in the plugins of PlaybookDir. As in Ansible, those of the current folder are not taken unasked.
func (inv *Invocation) UsePlaybookDir(given string) {
	if given != "" || inv.Config.PlaybookDir != "" {
		inv.Python().AddPlaybookDir(inv.PlaybookDir(given))
	}
}
