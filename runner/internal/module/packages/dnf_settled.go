package packages

import (
	"cmp"
	"slices"
	"strings"
)

// isSettled answers the commonest tasks from rpm's database, in a fraction of the time that dnf needs to start.
// It is sure only of plain names: each is that of an installed package, or none is installed or provided.
func (d *dnfRun) isSettled() bool {
	if len(d.Name) == 0 || d.UpdateCache || d.UpdateOnly || d.Autoremove || d.State == "latest" || d.InstallRoot != "/" {
		return false
	}
	if slices.ContainsFunc(d.Name, func(name string) bool {
		return strings.ContainsAny(name, "@/*?[<>=:( ") || strings.HasSuffix(name, ".rpm")
	}) {
		return false
	}
	installed, err := d.installedNames(d.Name...)
	if err != nil {
		return false
	}
	if d.State == "present" {
		return !d.mayHideInstalled() && len(without(d.Name, installed)) == 0
	}
	isProvided, err := d.Packages.Provides(d.Call, d.database(), d.Name...)
	if err != nil || len(installed) > 0 || isProvided {
		return false
	}
	for _, name := range d.Name {
		d.result.Results = append(d.result.Results, "No match for argument: "+name)
	}
	return true
}

// mayHideInstalled is true if the task or dnf.conf may filter packages. dnf overlooks an installed version that is
// filtered out, and installs another.
func (d *dnfRun) mayHideInstalled() bool {
	conf, err := d.Read(cmp.Or(d.ConfFile, "/etc/dnf/dnf.conf"))
	return len(d.Exclude) > 0 || err != nil || strings.Contains(conf, "exclude") || strings.Contains(conf, "includepkgs")
}
