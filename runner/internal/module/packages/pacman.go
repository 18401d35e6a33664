package packages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/shell"
)

type pacmanParams struct {
	Name         []string `arg:"name" alias:"package,pkg" doc:"Packages, groups, or the paths or URLs of package files."`
	State        string   `arg:"state" default:"present" choices:"present,installed,latest,absent,removed" doc:"What should hold."`
	UpdateCache  bool     `arg:"update_cache" null:"unset" doc:"First fetch the databases."`
	Upgrade      bool     `arg:"upgrade" null:"unset" doc:"Upgrade every package."`
	Force        bool     `arg:"force" default:"false" doc:"Remove packages that others need; fetch databases that seem current."`
	RemoveNoSave bool     `arg:"remove_nosave" default:"false" doc:"Keep no .pacsave copy of changed configuration."`
	Reason       string   `arg:"reason" choices:"explicit,dependency" doc:"Why the packages are recorded as installed."`
	ReasonFor    string   `arg:"reason_for" default:"new" choices:"new,all" doc:"Whether reason also applies to those that were installed already."`
	Executable   string   `arg:"executable" default:"pacman" doc:"The program: pacman, or a wrapper with the same options."`
	ExtraArgs    string   `arg:"extra_args" doc:"More options for installing and removing."`
	UpdateArgs   string   `arg:"update_cache_extra_args" doc:"More options for update_cache."`
	UpgradeArgs  string   `arg:"upgrade_extra_args" doc:"More options for upgrade."`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "pacman", Collection: "community.general", Summary: "Installs, upgrades and removes Arch packages.", Notes: untried,
		Rules: modspec.Rules{Exclusive: [][]string{{"name", "upgrade"}}},
	}, pacman)
}

type pacmanRun struct {
	*machine.Host
	*pacmanParams
	result *transactionResult
}

func pacman(h *machine.Host, p *pacmanParams) (*transactionResult, error) {
	names, err := machine.Names("name", p.Name)
	r := &pacmanRun{Host: h, pacmanParams: p, result: &transactionResult{}}
	if err == nil && p.UpdateCache {
		err = r.refresh()
	}
	switch {
	case err != nil:
	case p.Upgrade:
		err = r.transact(p.UpgradeArgs, "--sync", "--sysupgrade")
	case len(names) == 0:
	case p.State == "absent" || p.State == "removed":
		err = r.removeAll(names)
	default:
		err = r.install(names)
	}
	return r.result, err
}

func (r *pacmanRun) command(extra string, words ...string) (machine.Argv, error) {
	options, err := shell.Split(extra)
	if err != nil {
		err = fmt.Errorf("cannot read the options %q: %w", extra, err)
	}
	return machine.Argv{r.Executable, "--noconfirm", "--noprogressbar"}.With(options...).With(words...), err
}

// query returns the names that pacman prints. It ends with 1 when it finds none.
func (r *pacmanRun) query(words ...string) ([]string, error) {
	out, err := r.Ask(machine.Argv{r.Executable, "--quiet"}.With(words...)...)
	return strings.Fields(out.Stdout), err
}

func (r *pacmanRun) refresh() error {
	argv, err := r.command(r.UpdateArgs, "--sync", "--refresh")
	if err != nil {
		return err
	}
	before, _ := r.Ask(r.Executable, "--sync", "--list")
	if err := r.Apply(argv.If(r.Force, "--refresh")...); err != nil {
		return err
	}
	after, err := r.Ask(r.Executable, "--sync", "--list")
	r.result.Changed = r.Check || r.Force || before.Stdout != after.Stdout
	r.result.CacheUpdated = new(r.result.Changed)
	return err
}

// transact first has pacman print what it would touch, and goes on only if that is anything.
func (r *pacmanRun) transact(extra string, words ...string) error {
	argv, err := r.command(extra, words...)
	if err != nil {
		return err
	}
	const mark = "target:"
	plan, err := r.Run(argv.With("--print-format", mark+"%n")...)
	var targets []string
	for _, line := range machine.Lines(plan.Stdout) {
		if name, ok := strings.CutPrefix(line, mark); ok {
			targets = append(targets, name)
		}
	}
	if err != nil || targets == nil {
		return err
	}
	if !r.Check {
		// --nosave cannot go with --print-format.
		out, err := manage(r.Host, module.Command{Argv: argv.If(words[0] == "--remove" && r.RemoveNoSave, "--nosave")}, 0, nil)
		if r.result.Record(out); err != nil {
			return err
		}
	}
	r.result.Changed, r.result.Packages = true, slices.Sorted(slices.Values(append(r.result.Packages, targets...)))
	if r.Diff {
		r.result.Change = &module.Diff{Prepared: words[0][2:] + ": " + strings.Join(r.result.Packages, " ")}
	}
	return nil
}

// resolve replaces groups by their members, and gives the package's name for a file or a name that another provides.
func (r *pacmanRun) resolve(name string, installed []string) ([]string, error) {
	if slices.Contains(installed, name) {
		return []string{name}, nil
	}
	operation := "--sync"
	if isPacmanFile(name) {
		operation = "--upgrade"
	}
	out, err := r.Run(r.Executable, "--noconfirm", operation, "--nodeps", "--nodeps", "--print-format", "%n", name)
	return slices.DeleteFunc(machine.Lines(out.Stdout), func(line string) bool { return strings.Contains(line, " ") }), err
}

func isPacmanFile(name string) bool { return strings.Contains(name, ".pkg.tar") }

func (r *pacmanRun) removeAll(names []string) error {
	installed, err := r.query("--query")
	var doomed []string
	for _, name := range names {
		// What no repository knows and is not installed is absent.
		members, _ := r.resolve(name, installed)
		doomed = append(doomed, slices.DeleteFunc(members, func(m string) bool { return !slices.Contains(installed, m) })...)
	}
	if err != nil || doomed == nil {
		return err
	}
	return r.transact(r.ExtraArgs, machine.Argv{"--remove"}.If(r.Force, "--nodeps", "--nodeps").With(doomed...)...)
}

func (r *pacmanRun) install(names []string) error {
	installed, err := r.query("--query")
	if err != nil {
		return err
	}
	var outdated, all []string
	if r.State == "latest" {
		outdated, _ = r.query("--query", "--upgrades")
	}
	targets := map[string][]string{}
	for _, name := range names {
		members, err := r.resolve(name, installed)
		if all = append(all, members...); err != nil {
			return err
		}
		needed := slices.DeleteFunc(members, func(m string) bool { return slices.Contains(installed, m) && !slices.Contains(outdated, m) })
		switch {
		case isPacmanFile(name):
			targets["--upgrade"] = append(targets["--upgrade"], name)
		case strings.Contains(name, "/") && len(needed) > 0: // REPOSITORY/NAME
			targets["--sync"] = append(targets["--sync"], name)
		default:
			targets["--sync"] = append(targets["--sync"], needed...)
		}
	}
	for _, operation := range []string{"--sync", "--upgrade"} {
		if err == nil && len(targets[operation]) > 0 {
			err = r.transact(r.ExtraArgs, machine.Argv{operation, "--needed"}.With(targets[operation]...)...)
		}
	}
	if err != nil || r.Reason == "" {
		return err
	}
	return r.setReason(slices.DeleteFunc(all, func(name string) bool { return r.ReasonFor == "new" && slices.Contains(installed, name) }))
}

func (r *pacmanRun) setReason(names []string) error {
	kind := cmp.Or(map[string]string{"dependency": "deps"}[r.Reason], r.Reason)
	right, err := r.query("--query", "--"+kind)
	if names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(right, name) }); err != nil || len(names) == 0 {
		return err
	}
	r.result.Changed = true
	return r.Apply(machine.Argv{r.Executable, "--noconfirm", "--database", "--as" + kind}.With(names...)...)
}
