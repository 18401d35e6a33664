package packages

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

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

func (c *dnfCommand) groups() (specs []string) {
	for _, name := range c.Groups {
		specs = append(specs, "@"+name)
	}
	return specs
}

func (c *dnfCommand) remove() error {
	toRemove := c.groups()
	for _, spec := range c.Packages {
		names, err := c.removable(spec)
		if err != nil {
			return err
		}
		toRemove = append(toRemove, names...)
	}
	if len(toRemove) > 0 {
		if err := c.transact(machine.Argv{"remove"}.With(toRemove...)); err != nil {
			return err
		}
	}
	if c.Autoremove {
		return c.transact(machine.Argv{"autoremove"})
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
	upgradesAll := latest && slices.Contains(c.Packages, "*")
	c.Packages = slices.DeleteFunc(c.Packages, func(spec string) bool { return latest && spec == "*" })
	upgrades := slices.Concat(c.groups(), c.Packages)
	if c.UpdateOnly {
		upgrades = append(upgrades, c.Files...)
	} else if err := c.installMissing(); err != nil {
		return err
	}
	// A name that nothing matches has failed the install, so the upgrade may pass over it.
	upgrade := c.verb("upgrade").If(c.isFive, "--skip-unavailable").If(c.Security, "--security").If(c.Bugfix, "--bugfix")
	switch {
	case upgradesAll:
		return c.transact(upgrade)
	case (latest || c.UpdateOnly) && len(upgrades) > 0:
		return c.transact(upgrade.With(upgrades...))
	}
	return nil
}

func (c *dnfCommand) verb(name string) machine.Argv {
	return machine.Argv{name}.If(c.AllowErasing, "--allowerasing").If(c.SkipBroken && (name == "install" || !c.isFive), "--skip-broken")
}

func (c *dnfCommand) installMissing() error {
	missing := c.groups()
	for _, spec := range slices.Concat(c.Files, c.Packages) {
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
	return c.transact(c.verb("install").If(c.SkipBroken && c.isFive, "--skip-unavailable").With(missing...))
}

// isNeeded is false for a package that is installed, or that would replace a later version unasked.
func (c *dnfCommand) isNeeded(spec string) (bool, error) {
	if strings.ContainsAny(spec, "*?[<>=") && !slices.Contains(c.Files, spec) {
		return true, nil
	}
	var offered []listedPackage
	label := spec
	if slices.Contains(c.Files, spec) {
		lines, err := c.askRPM("%{NAME} %{EPOCHNUM} %{VERSION} %{RELEASE} %{ARCH} file", "--nosignature", "--package", spec)
		offered = parsePackages(lines)
		if len(offered) != 1 {
			return false, cmp.Or(err, fmt.Errorf("%s is not a package", spec))
		}
		label = offered[0].Name + "-" + offered[0].Version + "-" + offered[0].Release + "." + offered[0].Arch
	}
	installed, err := c.askRPM("%{NAME}", machine.Argv{}.If(label[0] == '/', "--whatprovides").With(label)...)
	switch {
	case len(installed) > 0 || err != nil && label[0] != '/':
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
