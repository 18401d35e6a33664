package cli

import (
	"hoist/runner/internal/run/python"
)

// python returns the runtime of the user's plugins, which the output and the project share.
func (a *app) python() *python.Runtime {
	if a.plugins == nil {
		a.plugins = python.New(a.config)
		a.plugins.Verbosity = a.verbosity
	}
	return a.plugins
}

// usePlaybookDir takes in the plugins of --playbook-dir. As in Ansible, those of the current folder are not taken unasked.
func (a *app) usePlaybookDir(flag string) {
	if flag != "" || a.config.PlaybookDir != "" {
		a.python().AddPlaybookDir(playbookDir(flag, a.config))
	}
}
