package packages

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// dnfCommand drives dnf5 or yum 3 through its command line.
type dnfCommand struct {
	*dnfRun
	program string
	isFive  bool
}

func (c *dnfCommand) run() error {
	if !c.isFive && (c.AllowDowngrade || c.AllowErasing) {
		return errors.New("'allow_downgrade' and 'allowerasing' need dnf: the host has only yum 3")
	}
	if err := c.dropUnknownRepositories(); err != nil {
		return err
	}
	if c.UpdateCache {
		if _, err := c.Run(c.command("-y").If(c.isFive, "--refresh").With("makecache")...); err != nil {
			return err
		}
	}
	switch {
	case c.List != "":
		return c.list()
	case c.State == "absent":
		return c.remove()
	}
	return c.install()
}

// command starts with the options that every subcommand takes.
func (c *dnfCommand) command(words ...string) machine.Argv {
	argv := machine.Argv{c.program}.Option("--config=", c.ConfFile).Option("--releasever=", c.ReleaseVer).If(c.CacheOnly, "--cacheonly").
		If(c.InstallRoot != "/", "--installroot="+c.InstallRoot).
		Option("--disablerepo=", strings.Join(c.DisableRepo, ",")).Option("--enablerepo=", strings.Join(c.EnableRepo, ",")).
		Option("--disableplugin=", strings.Join(c.DisablePlugin, ",")).Option("--enableplugin=", strings.Join(c.EnablePlugin, ",")).
		Option("--exclude=", strings.Join(c.Exclude, ",")).If(!c.SSLVerify, "--setopt=sslverify=False").
		If(c.DisableGPGCheck, "--nogpgcheck").If(!c.DisableGPGCheck, "--setopt=localpkg_gpgcheck=True").
		With(fmt.Sprint("--setopt=clean_requirements_on_remove=", c.Autoremove))
	if !c.isFive {
		return argv.With("--setopt=exit_on_lock=True").If(!c.SkipBroken, "--setopt=skip_missing_names_on_install=False").
			Option("--disableexcludes=", c.DisableExcludes).With(words...)
	}
	if c.Best != nil {
		argv = argv.With(fmt.Sprint("--setopt=best=", *c.Best))
	}
	return argv.If(c.InstallRoot != "/", "--use-host-config").With(fmt.Sprint("--setopt=install_weak_deps=", c.InstallWeakDeps)).
		If(c.DisableExcludes == "all", "--setopt=disable_excludes=*").
		If(c.DisableExcludes != "all" && c.DisableExcludes != "", "--setopt=disable_excludes="+c.DisableExcludes).With(words...)
}

// dropUnknownRepositories lets one list serve several releases. dnf5 refuses a name that matches nothing.
func (c *dnfCommand) dropUnknownRepositories() error {
	enable, disable := c.EnableRepo, c.DisableRepo
	if !c.isFive || len(enable)+len(disable) == 0 {
		return nil
	}
	c.EnableRepo, c.DisableRepo = nil, nil
	ids, err := c.repositories("--all")
	isUnknown := func(pattern string) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			matches, _ := path.Match(pattern, id)
			return matches
		})
	}
	c.EnableRepo, c.DisableRepo = slices.DeleteFunc(enable, isUnknown), slices.DeleteFunc(disable, isUnknown)
	return err
}

func (c *dnfCommand) remove() error {
	toRemove := c.groups()
	for _, spec := range c.Specs {
		names, err := c.removable(spec)
		if err != nil {
			return err
		}
		toRemove = append(toRemove, names...)
	}
	if len(toRemove) > 0 {
		transaction := &host.Transaction{Database: c.database(), Remove: unresolved(toRemove), Unlisted: c.Autoremove}
		if err := c.transact(transaction, machine.Argv{"remove"}.With(toRemove...)); err != nil {
			return err
		}
	}
	if c.Autoremove {
		return c.transact(&host.Transaction{Database: c.database(), Unlisted: true}, machine.Argv{"autoremove"})
	}
	return nil
}

// removable adds what dnf5's remove does not look for: the providers of a name that no package has itself.
func (c *dnfCommand) removable(spec string) ([]string, error) {
	if !c.isFive {
		return []string{spec}, nil
	}
	named, err := c.query("--installed", "--available", spec)
	if err != nil || len(named) > 0 {
		return []string{spec}, err
	}
	providers, err := c.query("--installed", "--whatprovides", spec)
	var names []string
	for _, provider := range providers {
		names = append(names, provider.fullName())
	}
	return names, err
}

func (c *dnfCommand) install() error {
	latest := c.State == "latest"
	upgradesAll := latest && slices.Contains(c.Specs, "*")
	c.Specs = slices.DeleteFunc(c.Specs, func(spec string) bool { return latest && spec == "*" })
	upgrades := slices.Concat(c.groups(), c.Specs)
	if c.UpdateOnly {
		upgrades = append(upgrades, c.Files...)
	} else if err := c.installMissing(); err != nil {
		return err
	}
	// A name that nothing matches has failed the install, so the upgrade may pass over it.
	upgrade := c.verb("upgrade").If(c.isFive, "--skip-unavailable").If(c.Security, "--security").If(c.Bugfix, "--bugfix")
	switch {
	case upgradesAll:
		return c.transact(&host.Transaction{Database: c.database(), Unlisted: true}, upgrade)
	case (latest || c.UpdateOnly) && len(upgrades) > 0:
		return c.transact(&host.Transaction{Database: c.database(), Upgrade: unresolved(upgrades)}, upgrade.With(upgrades...))
	}
	return nil
}

func (c *dnfCommand) verb(name string) machine.Argv {
	return machine.Argv{name}.If(c.AllowErasing, "--allowerasing").If(c.SkipBroken && (name == "install" || !c.isFive), "--skip-broken")
}

func (c *dnfCommand) installMissing() error {
	missing := c.groups()
	for _, spec := range slices.Concat(c.Files, c.Specs) {
		needed, err := c.isNeeded(spec)
		if err != nil {
			return err
		}
		if needed {
			missing = append(missing, spec)
		}
	}
	if missing == nil {
		return nil
	}
	transaction := &host.Transaction{Database: c.database(), Install: unresolved(missing)}
	return c.transact(transaction, c.verb("install").If(c.SkipBroken && c.isFive, "--skip-unavailable").With(missing...))
}

// isInstalled takes a package's label, or the path of one of its files.
func (c *dnfCommand) isInstalled(label string) (bool, error) {
	if label[0] == '/' {
		return c.Packages.Provides(c.Call, c.database(), label)
	}
	names, err := c.installedNames(label)
	return len(names) > 0, err
}

// isNeeded is false for a package that is installed, or that would replace a later version unasked.
func (c *dnfCommand) isNeeded(spec string) (bool, error) {
	if strings.ContainsAny(spec, "*?[<>=") && !slices.Contains(c.Files, spec) {
		return true, nil
	}
	var offered []listedPackage
	label := spec
	if slices.Contains(c.Files, spec) {
		const format = "%{NAME} %{EPOCHNUM} %{VERSION} %{RELEASE} %{ARCH} file"
		lines, err := host.QueryRPM(c.Call, c.database().Root, format, "--nosignature", "--package", spec)
		offered = parsePackages(lines)
		if len(offered) != 1 {
			return false, cmp.Or(err, fmt.Errorf("%s is not a package", spec))
		}
		label = offered[0].Name + "-" + offered[0].Version + "-" + offered[0].Release + "." + offered[0].Arch
	}
	installed, err := c.isInstalled(label)
	switch {
	case installed || err != nil && label[0] != '/':
		return false, err
	case !c.isFive || c.AllowDowngrade:
		return true, nil
	}
	if offered == nil {
		offered, err = c.query("--available", "--latest-limit=1", spec)
		if err != nil || len(offered) == 0 {
			return true, err
		}
	}
	wanted := offered[0]
	if label == wanted.Name || label == wanted.Name+"."+wanted.Arch {
		return true, nil
	}
	later, err := c.query("--installed", "--arch="+wanted.Arch, "--whatprovides", wanted.Name+" > "+wanted.evr(), wanted.Name)
	return len(later) == 0, err
}
