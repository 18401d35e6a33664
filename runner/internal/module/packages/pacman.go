package packages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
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
		Name: "pacman", Collection: "community.general", Summary: "Installs, upgrades and removes Arch packages.",
		Rules:  modspec.Rules{Exclusive: [][]string{{"name", "upgrade"}}, OneOf: [][]string{{"name", "update_cache", "upgrade"}}},
		Traits: modspec.Probed,
	}, pacman)
}

type pacmanRun struct {
	*machine.Host
	*pacmanParams
	// installed has the version of each package before the task.
	installed map[string]string
	result    *transactionResult
}

func pacman(h *machine.Host, p *pacmanParams) (*transactionResult, error) {
	r := &pacmanRun{Host: h, pacmanParams: p, result: &transactionResult{}}
	err := r.run()
	if err != nil {
		h.Assume("asks pacman without the rights of root")
	}
	// pacman may stop halfway, with some packages changed.
	if err != nil && r.installed != nil && !h.Check {
		after, unknown := r.versions(host.PackageQuery{})
		r.result.Changed = r.result.Changed || unknown == nil && !maps.Equal(r.installed, after)
	}
	return r.result, err
}

func (r *pacmanRun) run() error {
	names, err := machine.Names("name", r.Name)
	if err != nil {
		return err
	}
	if err := r.checkForeseeable(names); err != nil {
		return err
	}
	if r.UpdateCache {
		if err := r.refresh(); err != nil {
			return err
		}
	}
	if len(names) == 0 && !r.Upgrade {
		r.result.Msg = cmp.Or(r.result.Msg, "Nothing to do")
		return nil
	}
	r.installed, err = r.versions(host.PackageQuery{})
	switch {
	case err != nil:
		return err
	case r.Upgrade:
		return r.upgradeAll()
	case r.State == "absent" || r.State == "removed":
		return r.removeAll(names)
	}
	return r.install(names)
}

// setMessage words the result, from templates that take the number of packages.
func (r *pacmanRun) setMessage(nothing, planned, done string) {
	count := len(r.result.Packages)
	switch {
	case count == 0:
		r.result.Msg = nothing
	case r.Check:
		r.result.Msg = fmt.Sprintf(planned, count)
	default:
		r.result.Msg = fmt.Sprintf(done, count)
	}
}

func (r *pacmanRun) refresh() error {
	argv, err := r.command(r.UpdateArgs, "--sync", "--refresh")
	if err != nil {
		return err
	}
	// The databases may be missing or damaged until now.
	before, _ := askResolver(r.Host, r.database(), r.Executable, "--sync", "--list")
	if err := r.Apply(argv.If(r.Force, "--refresh")...); err != nil {
		return err
	}
	if err := noteResolverBehind(r.Host); err != nil {
		return err
	}
	after, err := askResolver(r.Host, r.database(), r.Executable, "--sync", "--list")
	r.result.Changed = r.Check || r.Previewing() || r.Force || before.Stdout != after.Stdout
	r.result.CacheUpdated = new(r.result.Changed)
	r.result.Msg = "Updated package db"
	return err
}

// upgradeAll does nothing while only replacements are on offer: Ansible would not remove the packages that they replace.
func (r *pacmanRun) upgradeAll() error {
	outdated, err := r.outdated()
	if err == nil && len(outdated) > 0 {
		err = r.add(r.UpgradeArgs, "--sync", "--sysupgrade")
	}
	r.setMessage("Nothing to upgrade", "%d packages would have been upgraded", "System upgraded: %d package(s)")
	return err
}

func (r *pacmanRun) removeAll(names []string) error {
	var toRemove []string
	someUnknown := false
	for _, name := range names {
		members, err := r.resolve(name)
		// What no repository knows and is not installed is absent. A package file must be readable to say what to remove.
		if err != nil && isPacmanFile(name) && r.FS.Exists(name) {
			return err
		}
		someUnknown = someUnknown || err != nil
		toRemove = append(toRemove, slices.DeleteFunc(members, func(member string) bool { return !r.isInstalled(member) })...)
	}
	if someUnknown {
		if err := r.checkSyncDatabases(); err != nil {
			return err
		}
	}
	var removed []host.PackageTarget
	if len(toRemove) > 0 {
		var err error
		removed, err = r.transact(r.ExtraArgs, machine.Argv{"--remove"}.If(r.Force, "--nodeps", "--nodeps").With(toRemove...)...)
		if err != nil {
			return err
		}
	}
	for _, p := range removed {
		r.result.Packages = append(r.result.Packages, p.Name+"-"+p.Version)
		r.result.Change = &host.Diff{Before: machine.Text(r.result.Packages), After: ""}
	}
	r.setMessage("package(s) already absent", "Would have removed %d packages", "Removed %d package(s)")
	return nil
}
