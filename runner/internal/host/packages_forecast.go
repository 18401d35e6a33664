package host

import (
	"cmp"
	"slices"
	"strings"
)

// UnknownVersion is the version of a package that a preview takes for installed, though no resolver could name its build.
const UnknownVersion = "0~unknown"

// PackageForecast is the part of Packages that only a preview's shadow has.
type PackageForecast interface {
	// DpkgStatus returns the text that dpkg's status file would have, or "" if that is the real one.
	DpkgStatus() (string, error)
	// Select sets what dpkg records as wanted for a package that it lists.
	Select(name, selection string) error
}

// PackageForecast returns nil unless the host is a shadow.
func (c *Call) PackageForecast() PackageForecast {
	forecast, _ := c.Packages.(PackageForecast)
	return forecast
}

// PackageStep is what a resolver's simulation would do to one package.
type PackageStep struct {
	// Package needs only a Name for a removal. For Dpkg, it may have :ARCH in its Name instead of an Arch.
	Package
	Removes bool
	// Purges, for Dpkg, removes the configuration too.
	Purges bool
	// Control, for Dpkg, is the new package's paragraph, where that is known.
	Control string
}

// NamedSteps takes a transaction at its word, where no resolver could be asked.
func (t Transaction) NamedSteps() (steps []PackageStep) {
	for _, target := range t.Remove {
		steps = append(steps, PackageStep{Package: Package{Name: BareName(target.Name)}, Removes: true, Purges: t.Purge})
	}
	for _, target := range t.Install {
		steps = append(steps, PackageStep{Package: Package{Name: BareName(target.Name), Version: cmp.Or(target.Version, UnknownVersion)}})
	}
	return steps
}

// BareName returns a package's name without its bound on the version, or apk's tag.
func BareName(name string) string {
	if end := strings.IndexAny(name, " <>=~@"); end > 0 {
		return name[:end]
	}
	return name
}

// Question returns a command that only reads the database, as a preview must run it. These programs write if they may:
// rpm beside its database, and apk, dnf and pacman in their caches.
func (d PackageDatabase) Question(command Command) Command {
	if d.Manager == Dpkg {
		return command.Asking("/var/lib/dpkg")
	}
	command.AsNobody, command.Dir = true, "/"
	// Debian's rpm would make a database in the home folder.
	command.Env = append(slices.Clip(command.Env), "HOME=/dev/null")
	return command.Asking(map[PackageManager][]string{
		Apk:     {"/lib/apk/db", "/etc/apk/repositories"},
		Pacman:  {"/var/lib/pacman", "/etc/pacman.conf"},
		Portage: {"/var/db/pkg"},
		RPM:     {d.Root + "/var/lib/rpm", d.Root + "/usr/lib/sysimage/rpm", "/etc/rpm"},
	}[d.Manager]...)
}
