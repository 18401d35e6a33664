package packages

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type apkParams struct {
	Name        []string `arg:"name" doc:"The packages: foo, foo=1.0-r0, foo@edge."`
	State       string   `arg:"state" default:"present" choices:"present,installed,absent,removed,latest" doc:"What should hold."`
	UpdateCache bool     `arg:"update_cache" default:"false" doc:"First fetch the indexes."`
	Upgrade     bool     `arg:"upgrade" default:"false" doc:"Upgrade every package."`
	Available   bool     `arg:"available" default:"false" doc:"With upgrade, take the repositories' version even if it is not higher."`
	NoCache     bool     `arg:"no_cache" default:"false" doc:"Keep no index on the host."`
	Repository  []string `arg:"repository" doc:"Repositories to use in place of the host's."`
	World       string   `arg:"world" default:"/etc/apk/world" doc:"The file that lists the packages installed by name."`
}

// transactionResult is the result of apk and pacman.
type transactionResult struct {
	machine.Result
	machine.Streams
	Packages     []string `out:"packages"`
	CacheUpdated *bool    `out:"cache_updated,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "apk", Collection: "community.general", Summary: "Installs, upgrades and removes Alpine packages.", Notes: untried,
		Rules:  modspec.Rules{Exclusive: [][]string{{"name", "upgrade"}}},
		Traits: modspec.Probed,
	}, apk)
}

type apkRun struct {
	*machine.Host
	*apkParams
	result *transactionResult
}

func apk(h *machine.Host, p *apkParams) (*transactionResult, error) {
	names, err := machine.Names("name", p.Name)
	if err != nil {
		return nil, err
	}
	a := &apkRun{Host: h, apkParams: p, result: &transactionResult{}}
	if p.UpdateCache {
		if err := h.Apply(a.command("update")...); err != nil {
			return nil, err
		}
		if err := noteResolverBehind(h); err != nil {
			return nil, err
		}
		a.result.Changed = len(names) == 0 && !p.Upgrade
	}
	switch {
	case p.Upgrade:
		err = a.transact(&host.Transaction{Database: a.database(), Unlisted: true}, a.command("upgrade").If(p.Available, "--available"))
		a.setMessage("packages already upgraded", "upgraded packages")
	case len(names) == 0:
		a.setMessage("package(s) already installed", "updated repository indexes")
	case p.State == "absent" || p.State == "removed":
		err = a.removeAll(names)
		a.setMessage("package(s) already removed", "removed "+strings.Join(names, " ")+" package(s)")
	default:
		err = a.add(names)
		a.setMessage("package(s) already installed", "installed "+strings.Join(names, " ")+" package(s)")
	}
	return a.result, err
}

func (a *apkRun) setMessage(unchanged, changed string) {
	a.result.Msg = unchanged
	if a.result.Changed {
		a.result.Msg = changed
	}
}

func (a *apkRun) command(words ...string) machine.Argv {
	// Check mode stores no index, and so reads the fresh ones straight from the repositories.
	argv := machine.Argv{"apk"}.If(a.NoCache || a.Check && a.UpdateCache, "--no-cache").If(len(a.Repository) > 0, "--repositories-file", "/dev/null")
	for _, repository := range a.Repository {
		argv = argv.With("--repository", repository)
	}
	return argv.With(words...)
}

func (a *apkRun) database() host.PackageDatabase {
	return host.PackageDatabase{Manager: host.Apk, Argv: a.command()}
}

// state is all that a transaction can change: the installed packages, and the names that were asked for.
func (a *apkRun) state() ([]string, error) {
	packages, err := a.Packages.Installed(a.Call, a.database(), host.PackageQuery{})
	if err != nil {
		return nil, err
	}
	world, err := a.Read(a.World)
	state := strings.Fields(world)
	for _, p := range packages {
		state = append(state, p.Label)
	}
	slices.Sort(state)
	return state, err
}

func (a *apkRun) transact(transaction *host.Transaction, argv machine.Argv) error {
	if a.Previewing() {
		return a.foresee(transaction, argv)
	}
	before, err := a.state()
	if err != nil {
		return err
	}
	out, failure := runManager(a.Host, transaction, host.Command{Argv: argv.If(a.Check, "--simulate")})
	a.result.Record(out)
	// A simulation has no other form than the numbered steps: "(1/2) Installing foo (1.0-r0)".
	for _, line := range machine.Lines(out.Stdout) {
		_, step, _ := strings.Cut(line, ") ")
		if words := strings.Fields(step); strings.HasPrefix(line, "(") && len(words) > 1 {
			a.result.Packages = append(a.result.Packages, words[1])
		}
	}
	after, err := a.state()
	// A package that is replaced by another build of its version shows only in the steps.
	a.result.Changed = err == nil && !slices.Equal(before, after) || failure == nil && len(a.result.Packages) > 0
	return cmp.Or(failure, err)
}

func (a *apkRun) add(names []string) error {
	world, err := a.Read(a.World)
	if err != nil {
		return err
	}
	var missing, outdated []string
	for _, name := range names {
		entry := worldEntry(world, name)
		if entry == "" {
			missing = append(missing, name)
			continue
		}
		if a.State != "latest" {
			continue
		}
		behind, err := a.mayBeOutdated(entry)
		if err != nil {
			return err
		}
		// The bare name would erase the entry's version or tag.
		if behind {
			outdated = append(outdated, entry)
		}
	}
	if len(missing)+len(outdated) == 0 {
		return nil
	}
	targets := slices.Concat(missing, outdated)
	transaction := &host.Transaction{Database: a.database(), Install: unresolved(missing)}
	if a.State == "latest" {
		transaction.Upgrade = unresolved(targets)
	}
	if err := a.transact(transaction, a.command("add").If(a.State == "latest", "--upgrade").With(targets...)); err != nil {
		return err
	}
	// A package that came as a dependency changes only the world file, which a simulation does not show.
	if a.Check && slices.ContainsFunc(missing, func(name string) bool { return !strings.HasSuffix(name, ".apk") }) {
		a.result.Changed = true
	}
	return nil
}

// constraintSigns end the name in an entry of the world file.
const constraintSigns = "@=<>~"

// worldEntry returns the entry that asks for a name, with its version or tag.
func worldEntry(world, name string) string {
	for entry := range strings.FieldsSeq(world) {
		constraint, found := strings.CutPrefix(entry, name)
		if found && (constraint == "" || strings.ContainsAny(constraint[:1], constraintSigns)) {
			return entry
		}
	}
	return ""
}

// mayBeOutdated is false for a package of the latest version, whose dependencies `add --upgrade` would upgrade all the same.
// A virtual package or a provided name has no version to compare with, and is left to apk.
func (a *apkRun) mayBeOutdated(entry string) (bool, error) {
	name := entry
	if end := strings.IndexAny(entry, constraintSigns); end > 0 {
		name = entry[:end]
	}
	a.Assume("asks apk for a later version, which a new index may have")
	out, err := runResolver(a.Host, a.database(), a.command("version", name)...)
	// The columns are the installed package, one of < = > ?, and the version on offer.
	isCurrent := slices.ContainsFunc(machine.Lines(out.Stdout), func(line string) bool {
		columns := strings.Fields(line)
		return len(columns) > 2 && (columns[1] == "=" || columns[1] == ">") && !strings.HasPrefix(name, ".")
	})
	return !isCurrent, err
}

func (a *apkRun) installed(names []string) (found []string, err error) {
	for _, name := range names {
		isInstalled, err := a.Packages.Provides(a.Call, a.database(), name)
		if err != nil {
			return nil, err
		}
		if isInstalled {
			found = append(found, name)
		}
	}
	return found, nil
}

func (a *apkRun) removeAll(names []string) error {
	toRemove, err := a.installed(names)
	if err != nil || toRemove == nil {
		return err
	}
	transaction := &host.Transaction{Database: a.database(), Remove: unresolved(toRemove)}
	if err := a.transact(transaction, a.command("del", "--purge").With(toRemove...)); err != nil || a.Check {
		return err
	}
	// apk ends with 0 when it keeps a package that another needs.
	kept, err := a.installed(toRemove)
	if kept != nil {
		return &host.CommandError{Line: "apk del", Output: host.Output{RC: 1, Stderr: "other packages need " + strings.Join(kept, ", ")}}
	}
	return err
}
