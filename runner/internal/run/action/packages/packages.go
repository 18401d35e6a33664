// Package packages gives the package modules the variables that steer them.
package packages

import (
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/packages"
	"hoist/runner/internal/run/action"
)

var otherManagers = []string{"apt_rpm", "homebrew", "macports", "opkg", "portage", "swupd", "urpmi", "xbps", "zypper"}

func init() {
	action.Register("package", anyPackage)
	action.Register("pip", pip)
}

func anyPackage(c *action.Context) (*action.Outcome, error) {
	if use := c.Args.At("use"); use == nil || use == "auto" {
		manager, _, err := c.Templar.Variable("ansible_package_use")
		if err != nil {
			return nil, err
		}
		if value.Truthy(manager) {
			c.Args.Set("use", manager)
		}
	}
	outcome, err := action.Forward(c)
	manager, notNative := outcome.Reply.Data.At(packages.OtherManager).(string)
	if !notNative || err != nil {
		return outcome, err
	}
	// The host chose the name, so it may pick nothing but a package manager.
	if manager != value.Str(c.Args.At("use")) && !slices.Contains(otherManagers, manager) {
		return outcome, nil
	}
	run, err := c.Foreign(manager)
	if run == nil {
		return outcome, err
	}
	c.Args.Delete("use")
	return run(c)
}

// pip installs for the Python that Ansible would have run the module with.
func pip(c *action.Context) (*action.Outcome, error) {
	python, err := c.Python()
	if err != nil {
		return nil, err
	}
	c.Payload = []byte(python)
	return action.Forward(c)
}
