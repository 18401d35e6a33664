package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// realPackages works through the call's files and programs.
type realPackages struct{}

func (realPackages) Installed(c *Call, database PackageDatabase, query PackageQuery) ([]Package, error) {
	switch database.Manager {
	case Apk:
		return apkInstalled(c)
	case Dpkg:
		return dpkgInstalled(c)
	case Pacman:
		return pacmanInstalled(c, database, query)
	case Portage:
		return portageInstalled(c)
	case RPM:
		return rpmInstalled(c, database, query)
	}
	return nil, fmt.Errorf("listing the packages of %s: %w", database.Manager, errors.ErrUnsupported)
}

func (realPackages) Provides(c *Call, database PackageDatabase, names ...string) (bool, error) {
	switch database.Manager {
	case Apk:
		return succeedsForAny(c, database.command("info", "--installed"), names)
	case Pacman:
		return succeedsForAny(c, database.command("--deptest"), names)
	case RPM:
		providers, err := QueryRPM(c, database.Root, "%{NAME}", slices.Concat([]string{"--whatprovides"}, names)...)
		return len(providers) > 0, err
	}
	return false, fmt.Errorf("asking %s for a provider: %w", database.Manager, errors.ErrUnsupported)
}

func (realPackages) Transact(c *Call, _ Transaction, command Command) (Output, error) {
	return c.Must(command.InEnglish())
}

func (d PackageDatabase) command(words ...string) []string {
	if d.Argv == nil {
		return slices.Concat([]string{string(d.Manager)}, words)
	}
	return slices.Concat(d.Argv, words)
}

func succeedsForAny(c *Call, argv, names []string) (bool, error) {
	for _, name := range names {
		out, err := c.Exec(Command{Argv: append(slices.Clip(argv), name)}.InEnglish())
		if err != nil || out.RC == 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// tableOf runs a program that must succeed, and returns the lines that have a number of columns.
func tableOf(c *Call, columns int, argv ...string) ([][]string, error) {
	out, err := c.Must(Command{Argv: argv}.InEnglish())
	return parseTable(out.Stdout, columns), err
}

func parseTable(text string, columns int) (rows [][]string) {
	for line := range strings.Lines(text) {
		if row := strings.Fields(line); len(row) == columns {
			rows = append(rows, row)
		}
	}
	return rows
}

// parseLabel reads NAME-VERSION-RELEASE. Any other text is taken for a name.
func parseLabel(label string) Package {
	parts := strings.Split(label, "-")
	last := len(parts) - 1
	if last < 2 {
		return Package{Label: label, Name: label}
	}
	return Package{Label: label, Name: strings.Join(parts[:last-1], "-"), Version: parts[last-1], Release: parts[last]}
}

func apkInstalled(c *Call) (packages []Package, err error) {
	rows, err := tableOf(c, 1, "apk", "info", "-v")
	for _, row := range rows {
		packages = append(packages, parseLabel(row[0]))
	}
	return packages, err
}

func portageInstalled(c *Call) (packages []Package, err error) {
	rows, err := tableOf(c, 5, "qlist", "-I", "--format", "%{CATEGORY} %{PN} %{PV} %{PR} %{SLOT}")
	for _, row := range rows {
		packages = append(packages, Package{Category: row[0], Name: row[1], Version: row[2], Release: row[3], Slot: row[4]})
	}
	return packages, err
}
