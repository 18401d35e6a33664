package packages

import (
	"errors"
	"slices"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type aptParams struct {
	Name    []string `arg:"name" alias:"package,pkg" doc:"The packages: foo, foo=1.0, foo>=1.0. Names and exact versions may hold wildcards."`
	State   string   `arg:"state" default:"present" choices:"absent,build-dep,fixed,latest,present" doc:"What should hold. build-dep installs what building the packages needs; fixed also mends broken dependencies."`
	Deb     string   `arg:"deb,path" doc:"A .deb file on the host, or its URL, to install with what it depends on."`
	Upgrade string   `arg:"upgrade" default:"no" choices:"dist,full,no,safe,yes" doc:"Upgrade every package. dist and full may remove some to do so."`

	UpdateCache    bool `arg:"update_cache" alias:"update-cache" null:"unset" doc:"First fetch the package lists."`
	CacheValidTime int  `arg:"cache_valid_time" default:"0" doc:"Fetch the lists only if they are older than this many seconds. It implies update_cache."`
	updateRetries

	Purge      bool `arg:"purge" default:"false" doc:"Delete the configuration of removed packages too."`
	Autoremove bool `arg:"autoremove" default:"false" doc:"Remove the packages that nothing needs any more. With no packages named, it needs a task of its own."`
	Autoclean  bool `arg:"autoclean" default:"false" doc:"With no packages named, delete the downloads that no repository offers any more."`
	Clean      bool `arg:"clean" default:"false" doc:"First delete all downloads."`

	DefaultRelease       string `arg:"default_release" alias:"default-release" doc:"The release to prefer, as apt-get's -t."`
	InstallRecommends    *bool  `arg:"install_recommends" alias:"install-recommends" doc:"Whether recommended packages come too. By default the host's setting."`
	OnlyUpgrade          bool   `arg:"only_upgrade" default:"false" doc:"Pass over the packages that are not installed."`
	FailOnAutoremove     bool   `arg:"fail_on_autoremove" default:"false" doc:"Fail rather than remove any package."`
	Force                bool   `arg:"force" default:"false" doc:"Turn off apt's safety checks, signatures among them."`
	AllowUnauthenticated bool   `arg:"allow_unauthenticated" alias:"allow-unauthenticated" default:"false" doc:"Accept packages that are not signed."`
	AllowDowngrade       bool   `arg:"allow_downgrade" alias:"allow-downgrade,allow_downgrades,allow-downgrades" default:"false" doc:"Accept a version lower than the installed one."`
	AllowChangeHeld      bool   `arg:"allow_change_held_packages" default:"false" doc:"Change packages that are on hold."`
	DpkgOptions          string `arg:"dpkg_options" default:"force-confdef,force-confold" doc:"Options for dpkg, separated by commas, without their dashes."`
	PolicyRcD            *int   `arg:"policy_rc_d" doc:"The status that /usr/sbin/policy-rc.d gives meanwhile. 101 keeps packages from starting services."`
	LockTimeout          int    `arg:"lock_timeout" default:"60" doc:"Seconds to wait for another package manager."`
	ForceAptGet          bool   `arg:"force_apt_get" default:"false" doc:"Upgrade with apt-get rather than aptitude, as hoist always does."`
	AutoInstallDeps      bool   `arg:"auto_install_module_deps" default:"true" doc:"Has no effect: hoist needs no Python library."`
}

type aptResult struct {
	machine.Result
	machine.Streams
	CacheUpdated    bool `out:"cache_updated"`
	CacheUpdateTime int  `out:"cache_update_time"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "apt", Summary: "Installs, upgrades and removes Debian packages.",
		Rules:  modspec.Rules{Exclusive: [][]string{{"deb", "package", "upgrade"}}},
		Traits: modspec.Probed,
	}, apt)
}

// aptRun is one run of the apt module.
type aptRun struct {
	*machine.Host
	*aptParams
	result *aptResult
	status *dpkgStatus
	// isUnfinished is true once the task has left some of its work undone.
	isUnfinished bool
	// listsAreStale is true in a preview once the real run would have updated them. trusted is what they may then supply.
	listsAreStale bool
	trusted       []host.PackageTarget
}

func apt(h *machine.Host, p *aptParams) (*aptResult, error) {
	names, err := machine.Names("name", p.Name)
	if err != nil {
		return nil, err
	}
	// A blank name must not make this a task about all packages, in which autoremove removes.
	isEmptyText := slices.Contains([]any{h.Args.At("name"), h.Args.At("package"), h.Args.At("pkg")}, any(""))
	isBlank := isEmptyText || len(p.Name) > 0 && len(names) == 0
	everything := slices.Contains(names, "*")
	specs, err := parseAptSpecs(slices.DeleteFunc(names, func(name string) bool { return name == "*" }))
	switch {
	case err != nil:
		return nil, err
	case isBlank && p.State != "absent":
		return nil, noPackage(aptSpec{})
	case isBlank:
		p.Autoremove = false
	case p.Deb != "" && p.State != "present":
		return nil, errors.New("deb only supports state=present")
	case everything && p.State == "latest" && len(specs) > 0:
		return nil, errors.New("unable to install additional packages when upgrading all installed packages")
	case everything && p.State == "latest":
		p.Upgrade = "yes"
	}
	a := &aptRun{Host: h, aptParams: p, result: &aptResult{}}
	if err := a.prepare(); err != nil {
		return a.result, err
	}
	a.status, err = readDpkgStatus(h)
	if err != nil {
		return nil, err
	}
	if err := a.ensure(specs); err != nil {
		a.result.Changed = false
		return a.result, err
	}
	a.result.Skipped = a.isUnfinished && !a.result.Changed
	return a.result, nil
}

func (a *aptRun) isAboutPackages() bool { return len(a.Name) > 0 || a.Deb != "" || a.Upgrade != "no" }

// prepare cleans and updates the cache. Either counts as a change only if the task does nothing to packages.
func (a *aptRun) prepare() error {
	if a.Clean {
		err := downloadLocks.whenFree(a.Host, a.LockTimeout, func() error { return a.Apply("apt-get", "clean") })
		if err != nil {
			return err
		}
	}
	if err := a.refreshLists(); err != nil {
		return err
	}
	update, err := recallUpdate(a.Host)
	if err != nil {
		return err
	}
	a.listsAreStale = update.Skipped
	a.result.Changed = !a.isAboutPackages() && (a.Clean || a.result.CacheUpdated)
	return nil
}

func (a *aptRun) ensure(specs []aptSpec) error {
	switch {
	case a.Upgrade != "no":
		return a.upgradeAll()
	case a.Deb != "":
		return a.installFiles()
	case len(specs) == 0:
		return a.maintain()
	case a.State == "absent":
		return a.removeNamed(specs)
	}
	specs, err := a.expandNames(specs)
	if err != nil {
		return err
	}
	if a.State != "build-dep" {
		if err := a.installNamed(specs); err != nil {
			return err
		}
		return a.installTrusted()
	}
	argv := a.installOptions().With("build-dep")
	for _, spec := range specs {
		argv = argv.With(spec.String())
	}
	return a.aptGet(&host.Transaction{Database: dpkgDatabase, Unlisted: true}, argv)
}

func (a *aptRun) upgradeAll() error {
	whole := a.Upgrade == "dist" || a.Upgrade == "full"
	words := a.installOptions().If(whole, "dist-upgrade").If(!whole, "upgrade", "--with-new-pkgs").If(a.Autoremove, "--auto-remove")
	err := a.aptGet(&host.Transaction{Database: dpkgDatabase, Unlisted: true}, words)
	if a.result.Stdout != nil {
		a.result.Msg = *a.result.Stdout
		a.Varies("msg")
	}
	return err
}
