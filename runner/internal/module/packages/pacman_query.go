package packages

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

func (r *pacmanRun) command(extra string, words ...string) (machine.Argv, error) {
	options, err := shell.Split(extra)
	if err != nil {
		err = fmt.Errorf("cannot read the options %q: %w", extra, err)
	}
	return machine.Argv{r.Executable, "--noconfirm", "--noprogressbar"}.With(options...).With(words...), err
}

func (r *pacmanRun) database() host.PackageDatabase {
	return host.PackageDatabase{Manager: host.Pacman, Argv: []string{r.Executable}}
}

// checkSyncDatabases looks past pacman's status, which is 0 even if a repository's database is missing or damaged.
func (r *pacmanRun) checkSyncDatabases() error {
	out, err := runResolver(r.Host, r.database(), r.Executable, "--sync", "--list", "--quiet")
	said := strings.TrimSpace(out.Stderr)
	wouldFetch := r.Check && r.UpdateCache
	switch {
	case err != nil || said == "":
		return err
	case out.Stdout == "" && !wouldFetch:
		return fmt.Errorf("pacman can read no repository's database: %s", said)
	}
	r.Assume("asks pacman without the rights of root")
	r.Warnf("pacman said: %s", said)
	return nil
}

// versions returns the installed packages that a query selects.
func (r *pacmanRun) versions(query host.PackageQuery) (map[string]string, error) {
	packages, err := r.Packages.Installed(r.Call, r.database(), query)
	if err != nil {
		return nil, err
	}
	versions := map[string]string{}
	for _, p := range packages {
		versions[p.Name] = p.Version
	}
	return versions, nil
}

func (r *pacmanRun) isInstalled(name string) bool { return r.installed[name] != "" }

// outdated returns the packages that have a later version, and that neither IgnorePkg, IgnoreGroup nor Usage holds back.
func (r *pacmanRun) outdated() (names []string, err error) {
	out, err := askResolver(r.Host, r.database(), r.Executable, "--query", "--color=never", "--upgrades")
	// A query ends with 1 both when it finds nothing and when it fails.
	if err == nil && out.RC != 0 {
		err = r.checkSyncDatabases()
	}
	for _, line := range machine.Lines(out.Stdout) {
		columns := strings.Fields(line)
		// NAME OLD -> NEW. A fifth column marks a package that is held back.
		if len(columns) == 4 && columns[2] == "->" {
			names = append(names, columns[0])
		}
	}
	return names, err
}

// plan returns the packages that a command would install or remove.
func (r *pacmanRun) plan(argv machine.Argv) (packages []host.PackageTarget, err error) {
	const mark = "target:"
	out, err := runResolver(r.Host, r.database(), argv.With("--print-format", mark+" %n %v")...)
	for _, line := range machine.Lines(out.Stdout) {
		if columns := strings.Fields(line); len(columns) == 3 && columns[0] == mark {
			packages = append(packages, host.PackageTarget{Name: columns[1], Version: columns[2]})
		}
	}
	return packages, err
}

// transact runs a command if it has anything to do, and returns its plan.
func (r *pacmanRun) transact(extra string, words ...string) ([]host.PackageTarget, error) {
	argv, err := r.command(extra, words...)
	if err != nil {
		return nil, err
	}
	// --nosave cannot go with --print-format.
	planned, err := r.plan(slices.DeleteFunc(slices.Clone(argv), func(word string) bool { return word == "--nosave" }))
	if r.isBehind() {
		planned, err = r.correctPlan(words, planned, err)
	}
	if err != nil || len(planned) == 0 {
		return nil, err
	}
	if !r.Check {
		transaction := &host.Transaction{Database: r.database()}
		if words[0] == "--remove" {
			transaction.Remove = planned
			argv = argv.If(r.RemoveNoSave, "--nosave")
		} else {
			transaction.Install = planned
		}
		out, err := runManager(r.Host, transaction, host.Command{Argv: argv})
		r.result.Record(out)
		outputVaries(r.Host)
		if err := cmp.Or(err, noteResolverBehind(r.Host)); err != nil {
			return nil, err
		}
	}
	r.result.Changed = true
	return planned, nil
}

func isPacmanFile(name string) bool {
	return strings.Contains(name, ".pkg.tar") || strings.Contains(name, "://") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, ".")
}

// resolve returns the packages that a name stands for: a group's members, a file's package, or a provider.
func (r *pacmanRun) resolve(name string) (members []string, err error) {
	if r.isInstalled(name) {
		return []string{name}, nil
	}
	operation := "--sync"
	if isPacmanFile(name) {
		operation = "--upgrade"
	}
	packages, err := r.plan(machine.Argv{r.Executable, "--noconfirm", operation, "--nodeps", "--nodeps", name})
	if err != nil && operation == "--sync" && r.isBehind() {
		r.Assume("names " + name + ", which only a database that pacman lacks could supply")
		return []string{host.BareName(filepath.Base(name))}, nil
	}
	for _, p := range packages {
		members = append(members, p.Name)
	}
	return members, err
}
