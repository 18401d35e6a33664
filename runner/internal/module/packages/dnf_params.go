package packages

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/module/machine"
)

type dnfParams struct {
	Name  []string `arg:"name" alias:"pkg" null:"checked" doc:"Packages (foo, foo-1.0, 'foo >= 1.0'), @groups, @modules, or the paths or URLs of .rpm files. * with latest is everything."`
	State string   `arg:"state" choices:"absent,installed,latest,present,removed" doc:"What should hold. present by default, or absent with autoremove."`
	List  string   `arg:"list" doc:"Change nothing, and list installed, available, updates, repos, or the packages that match."`

	UpdateCache     bool     `arg:"update_cache" alias:"expire-cache" default:"false" doc:"First fetch the metadata again."`
	CacheOnly       bool     `arg:"cacheonly" default:"false" doc:"Fetch no metadata."`
	UpdateOnly      bool     `arg:"update_only" default:"false" doc:"With latest, pass over the packages that are not installed."`
	Security        bool     `arg:"security" default:"false" doc:"With latest, take security updates only."`
	Bugfix          bool     `arg:"bugfix" default:"false" doc:"With latest, take bug fixes only."`
	Autoremove      bool     `arg:"autoremove" default:"false" doc:"Remove the packages that nothing needs any more."`
	AllowDowngrade  bool     `arg:"allow_downgrade" default:"false" doc:"Accept a version lower than the installed one."`
	AllowErasing    bool     `arg:"allowerasing" default:"false" doc:"Remove packages that are in the way."`
	SkipBroken      bool     `arg:"skip_broken" default:"false" doc:"Pass over packages that are missing or cannot be installed."`
	Best            *bool    `arg:"best" doc:"Insist on the highest version."`
	NoBest          *bool    `arg:"nobest" doc:"The opposite of best."`
	InstallWeakDeps bool     `arg:"install_weak_deps" default:"true" doc:"Whether recommended packages come too."`
	Exclude         []string `arg:"exclude" null:"checked" doc:"Packages to leave out."`
	DisableExcludes string   `arg:"disable_excludes" doc:"Ignore the exclusions of all, main, or one repository."`
	EnableRepo      []string `arg:"enablerepo" null:"checked" doc:"Repositories to use for this task."`
	DisableRepo     []string `arg:"disablerepo" null:"checked" doc:"Repositories to ignore for this task."`
	EnablePlugin    []string `arg:"enable_plugin" null:"checked" doc:"Plugins to use for this task."`
	DisablePlugin   []string `arg:"disable_plugin" null:"checked" doc:"Plugins to ignore for this task."`
	DownloadOnly    bool     `arg:"download_only" default:"false" doc:"Download the packages and install nothing."`
	DownloadDir     string   `arg:"download_dir" doc:"Where download_only puts them."`
	ConfFile        string   `arg:"conf_file" doc:"Another dnf.conf."`
	InstallRoot     string   `arg:"installroot" default:"/" doc:"The root of the system to work on."`
	ReleaseVer      string   `arg:"releasever" doc:"The release to take packages from."`
	DisableGPGCheck bool     `arg:"disable_gpg_check" default:"false" doc:"Accept packages that are not signed."`
	ValidateCerts   bool     `arg:"validate_certs" default:"true" doc:"Verify the certificate of a package's https address."`
	SSLVerify       bool     `arg:"sslverify" default:"true" doc:"Verify the certificates of repositories."`
	LockTimeout     int      `arg:"lock_timeout" default:"30" doc:"Seconds to wait for another dnf. dnf5 does not wait."`
}

type dnf4Params struct {
	dnfParams
	Backend string `arg:"use_backend" alias:"use" default:"auto" choices:"auto,dnf,yum,yum4,dnf4,dnf5" doc:"The program to run. By default the first of dnf, dnf5 and yum that the host has."`
}

type dnf5Params struct {
	dnfParams
	AutoInstallDeps bool `arg:"auto_install_module_deps" default:"true" doc:"Has no effect: hoist needs no Python library."`
}

// normalise leaves one spelling of the state, and one package in each name.
func (p *dnfParams) normalise() (err error) {
	switch {
	case p.State == "removed" || p.State == "" && p.Autoremove:
		p.State = "absent"
	case p.State == "installed" || p.State == "":
		p.State = "present"
	}
	if p.Autoremove && p.State != "absent" {
		return errors.New("'autoremove' goes alone, or with state=absent")
	}
	if p.NoBest != nil {
		p.Best = new(!*p.NoBest)
	}
	p.Name, err = machine.Names("name", strings.Split(strings.Join(p.Name, ","), ","))
	for _, name := range p.Name {
		if strings.Contains(name, " ") && !strings.ContainsAny(name, "@<>=/") {
			return fmt.Errorf("%q has a blank in it: give several packages as a list, or separated by commas", name)
		}
	}
	return err
}

// options are those that every dnf command takes.
func (p *dnfParams) options() machine.Argv {
	argv := machine.Argv{}.Option("--config=", p.ConfFile).If(p.InstallRoot != "/", "--installroot="+p.InstallRoot).
		Option("--releasever=", p.ReleaseVer).If(p.CacheOnly, "--cacheonly").
		Option("--disablerepo=", strings.Join(p.DisableRepo, ",")).Option("--enablerepo=", strings.Join(p.EnableRepo, ",")).
		Option("--disableplugin=", strings.Join(p.DisablePlugin, ",")).Option("--enableplugin=", strings.Join(p.EnablePlugin, ",")).
		Option("--exclude=", strings.Join(p.Exclude, ",")).If(!p.InstallWeakDeps, "--setopt=install_weak_deps=False").
		If(!p.SSLVerify, "--setopt=sslverify=False", "--setopt=*.sslverify=False").
		If(p.DisableGPGCheck, "--nogpgcheck").If(!p.DisableGPGCheck, "--setopt=localpkg_gpgcheck=True")
	if p.Best != nil {
		argv = argv.With(fmt.Sprint("--setopt=best=", *p.Best))
	}
	return argv
}
