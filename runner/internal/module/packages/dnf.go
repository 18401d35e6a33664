package packages

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/web"
)

type dnfResult struct {
	module.Result
	RC int `out:"rc"`
	// Results holds text, or for `list` a mapping for each package.
	Results []any `out:"results"`
}

func init() {
	rules := modspec.Rules{Exclusive: [][]string{{"name", "list"}, {"best", "nobest"}}}
	machine.Define(modspec.Spec{
		Name: "dnf", Aliases: []string{"yum"}, Summary: "Installs, upgrades and removes RPM packages.", Notes: untried, Rules: rules,
	}, func(h *machine.Host, p *dnf4Params) (*dnfResult, error) {
		program := map[string]string{"dnf5": "dnf5", "dnf4": h.FirstOf("dnf4", "dnf-3")}[strings.Replace(p.Backend, "yum4", "dnf4", 1)]
		return dnf(h, &p.dnfParams, cmp.Or(program, h.FirstOf("dnf", "dnf5", "yum"), "dnf"))
	})
	machine.Define(modspec.Spec{
		Name: "dnf5", Summary: "Installs, upgrades and removes RPM packages with dnf5.", Notes: untried, Rules: rules,
	}, func(h *machine.Host, p *dnf5Params) (*dnfResult, error) { return dnf(h, &p.dnfParams, "dnf5") })
}

// dnfRun is one run of the dnf module. It learns what changed by comparing rpm's database before and after.
type dnfRun struct {
	*machine.Host
	*dnfParams
	program string
	isFive  bool
	result  *dnfResult
}

func dnf(h *machine.Host, p *dnfParams, program string) (*dnfResult, error) {
	if err := p.normalise(); err != nil {
		return nil, err
	}
	path, err := h.LookPath(program)
	if err != nil {
		return nil, err
	}
	target, _ := filepath.EvalSymlinks(path)
	d := &dnfRun{Host: h, dnfParams: p, program: program, isFive: filepath.Base(target) == "dnf5", result: &dnfResult{}}
	if p.UpdateCache {
		if _, err := d.run(machine.Argv{"-y", "makecache"}.If(program != "yum", "--refresh")); err != nil {
			return nil, err
		}
	}
	if p.List != "" {
		return d.result, d.list()
	}
	if err = d.ensure(); err == nil && !d.result.Changed {
		d.result.Msg = "Nothing to do"
	} else if err != nil {
		d.result.RC = 1
	}
	return d.result, err
}

func (d *dnfRun) run(words machine.Argv) (module.Output, error) {
	const lockHeld = 200
	argv := machine.Argv{d.program}.With(d.options()...).If(!d.isFive, "--setopt=exit_on_lock=True").
		If(d.DisableExcludes != "" && d.isFive, "--setopt=disable_excludes="+strings.Replace(d.DisableExcludes, "all", "*", 1)).
		If(d.DisableExcludes != "" && !d.isFive, "--disableexcludes="+d.DisableExcludes).With(words...)
	return manage(d.Host, module.Command{Argv: argv}, d.LockTimeout, func(out module.Output) bool { return out.RC == lockHeld })
}

func (d *dnfRun) ensure() error {
	if d.State == "latest" && slices.Contains(d.Name, "*") {
		return d.transact(d.verb("upgrade"))
	}
	installed, others, err := d.partition()
	if err != nil {
		return err
	}
	if d.State == "absent" {
		return d.removeAll(append(installed, slices.DeleteFunc(others, func(spec string) bool { return spec[0] != '@' })...))
	}
	if d.UpdateOnly && d.State == "latest" {
		installed, others = append(installed, slices.DeleteFunc(others, func(spec string) bool { return spec[0] != '@' && !isRPMFile(spec) })...), nil
	}
	if err := d.install(others); err != nil || d.State != "latest" || len(installed) == 0 {
		return err
	}
	return d.transact(d.verb("upgrade").With(installed...))
}

func (d *dnfRun) removeAll(specs []string) error {
	if len(specs) > 0 {
		if err := d.transact(machine.Argv{"remove", fmt.Sprint("--setopt=clean_requirements_on_remove=", d.Autoremove)}.With(specs...)); err != nil {
			return err
		}
	}
	if d.Autoremove {
		return d.transact(machine.Argv{"autoremove"})
	}
	return nil
}

// verb starts an install or upgrade.
func (d *dnfRun) verb(name string) machine.Argv {
	upgrades := name == "upgrade"
	return machine.Argv{name}.If(d.AllowErasing, "--allowerasing").If(upgrades && d.Security, "--security").If(upgrades && d.Bugfix, "--bugfix").
		If(d.SkipBroken && d.isFive, "--skip-unavailable").If(d.SkipBroken && (!d.isFive || !upgrades), "--skip-broken").
		If(d.DownloadOnly, "--downloadonly").If(d.DownloadOnly && d.DownloadDir != "", "--setopt=destdir="+d.DownloadDir)
}

func (d *dnfRun) install(specs []string) error {
	scratch, err := os.MkdirTemp("", "hoist-rpm-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var wanted []string
	for i, spec := range specs {
		if strings.Contains(spec, "://") {
			file := filepath.Join(scratch, strconv.Itoa(i)+".rpm")
			if err := web.Download(d.Call, spec, file, d.ValidateCerts); err != nil {
				return err
			}
			spec = file
		}
		if d.AllowDowngrade || !d.wouldDowngrade(spec) {
			wanted = append(wanted, spec)
		}
	}
	if wanted == nil {
		return nil
	}
	return d.transact(d.verb("install").With(wanted...))
}

// wouldDowngrade asks dnf, which installs a named version even over a later one.
func (d *dnfRun) wouldDowngrade(spec string) bool {
	isVersion := func(part string) bool { return strings.IndexAny(part, "0123456789") == 0 }
	if !isRPMFile(spec) && !strings.ContainsAny(spec, "<=") && !slices.ContainsFunc(strings.Split(spec, "-")[1:], isVersion) {
		return false
	}
	out, _ := d.run(machine.Argv{"--assumeno", "install", spec})
	return slices.Contains(machine.Lines(out.Stdout), "Downgrading:")
}

func (d *dnfRun) transact(words machine.Argv) error {
	if d.Check {
		out, err := d.run(machine.Argv{"--assumeno"}.With(words...))
		if said := out.Stdout + out.Stderr; strings.Contains(said, "Operation aborted") || strings.Contains(said, "Exiting on user command") {
			d.result.Changed, d.result.Msg, err = true, "Check mode: No changes made, but would have if not in check mode", nil
		}
		return err
	}
	before, err := d.installedNow()
	if err != nil {
		return err
	}
	out, failure := d.run(machine.Argv{"-y"}.With(words...))
	after, err := d.installedNow()
	if err == nil {
		d.report("Installed: ", after, before)
		d.report("Removed: ", before, after)
	}
	// A download, a group's record or a module's stream changes no package.
	if failure == nil && strings.Contains(out.Stdout, "Transaction Summary") && !strings.Contains(out.Stdout, "Nothing to do") {
		d.result.Changed = true
	}
	return cmp.Or(failure, err)
}

// report adds the packages of one list that the other lacks.
func (d *dnfRun) report(label string, list, other []string) {
	for _, name := range list {
		if _, found := slices.BinarySearch(other, name); !found && !strings.HasPrefix(name, "gpg-pubkey-") {
			d.result.Changed, d.result.Results = true, append(d.result.Results, label+name)
		}
	}
}
