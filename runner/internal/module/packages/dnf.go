package packages

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type dnfResult struct {
	Changed bool `out:"changed"`
	// Msg is there even when it is empty: playbooks search it.
	Msg string `out:"msg"`
	RC  int    `out:"rc"`
	// Results holds text, or for `list` a mapping for each package.
	Results []any `out:"results"`
	// Failures is nil unless the task failed.
	Failures *[]string `out:"failures,omitempty"`
}

func init() {
	rules := modspec.Rules{Exclusive: [][]string{{"name", "list"}, {"best", "nobest"}}}
	machine.Define(modspec.Spec{
		Name: "dnf", Aliases: []string{"yum"}, Summary: "Installs, upgrades and removes RPM packages.", Rules: rules,
		Notes:  "dnf 4 was tested for real. dnf5 and yum 3 were not.",
		Traits: modspec.Probed,
	}, func(h *machine.Host, p *dnf4Params) (*dnfResult, error) { return dnf(h, &p.dnfParams, p.programs()) })
	machine.Define(modspec.Spec{
		Name: "dnf5", Summary: "Installs, upgrades and removes RPM packages with dnf5.", Notes: untried, Rules: rules,
	}, func(h *machine.Host, p *dnf5Params) (*dnfResult, error) {
		return dnf(h, &p.dnfParams, []string{"dnf5"})
	})
}

// dnfRun is one run of the dnf module.
type dnfRun struct {
	*machine.Host
	*dnfParams
	dnfTargets
	scratch string
	// python runs the driver of dnf 4. It is nil for the other backends.
	python machine.Argv
	result *dnfResult
}

// dnfTargets are a task's names, by kind.
type dnfTargets struct {
	// Specs are names, with or without a version, and patterns.
	Specs []string `json:"packages"`
	// Groups are groups, environments and modules, without their @.
	Groups []string `json:"groups"`
	// Files are paths on the host.
	Files []string `json:"files"`
}

func dnf(h *machine.Host, p *dnfParams, programs []string) (*dnfResult, error) {
	d := &dnfRun{Host: h, dnfParams: p, result: &dnfResult{}}
	err := d.run(programs)
	switch {
	case err != nil:
		d.result.RC = 1
		d.result.Failures = cmp.Or(d.result.Failures, &[]string{})
	case d.result.Changed && h.Check:
		d.result.Msg = "Check mode: No changes made, but would have if not in check mode"
	case d.result.Changed || p.List != "":
	case p.UpdateCache && len(p.Name) == 0:
		d.result.Msg = "Cache updated"
	default:
		d.result.Msg = "Nothing to do"
	}
	return d.result, err
}

func (d *dnfRun) run(programs []string) error {
	if err := d.normalise(); err != nil {
		return err
	}
	backend, err := d.findBackend(programs)
	if err != nil {
		return err
	}
	if !d.FS.IsDir(d.InstallRoot) {
		return fmt.Errorf("Installroot %s must be a directory", d.InstallRoot)
	}
	if d.ConfFile != "" && !d.FS.Exists(d.ConfFile) {
		return fmt.Errorf("cannot read configuration file %s", d.ConfFile)
	}
	if d.isSettled() {
		return nil
	}
	if d.Previewing() {
		return d.foresee()
	}
	// Packages can be large, and /tmp is often in memory.
	d.scratch, err = d.FS.MkdirTemp(fsutil.TempDir(d.Call, "/var/tmp", "/tmp"), "hoist-dnf-")
	if err != nil {
		return err
	}
	defer func() { _ = d.FS.RemoveAll(d.scratch) }()
	if err := d.sortTargets(); err != nil {
		return err
	}
	return backend()
}

// findBackend returns the way to drive the first of the programs that the host has in a known form.
func (d *dnfRun) findBackend(programs []string) (func() error, error) {
	for _, program := range programs {
		found, err := d.LookPath(program)
		if err != nil {
			continue
		}
		target, _ := d.FS.Resolve(found)
		isFive := program == "dnf5" || filepath.Base(target) == "dnf5"
		isYum3 := program == "yum" && !strings.Contains(filepath.Base(target), "dnf")
		if isFive || isYum3 {
			return (&dnfCommand{dnfRun: d, program: program, isFive: isFive}).run, nil
		}
		// What is on the PATH may be a site's wrapper, even one for a Python that lacks dnf's library.
		for _, script := range []string{"/usr/bin/dnf-3", found} {
			python := python3Of(d.FS, script)
			if python != nil {
				d.python = python
				return func() error { return d.runLibrary(python) }, nil
			}
		}
	}
	return nil, fmt.Errorf("Could not find dnf: the host has no %s that is dnf 4, dnf5 or yum 3", strings.Join(programs, " or "))
}

// sortTargets also fetches the packages that are named by URL.
func (d *dnfRun) sortTargets() error {
	for _, name := range d.Name {
		isURL := strings.Contains(name, "://")
		isFile := isURL || strings.HasSuffix(name, ".rpm")
		switch {
		case name[0] == '@':
			d.Groups = append(d.Groups, strings.TrimSpace(name[1:]))
		case d.State == "absent" && (isFile || name[0] != '/' && strings.Contains(name, "/")):
			return errors.New("Cannot remove paths -- please specify package name.")
		case isURL:
			file, err := d.fetch(name)
			if err != nil {
				return fmt.Errorf("Failed to download a package: %w", err)
			}
			d.Files = append(d.Files, file)
		case isFile:
			d.Files = append(d.Files, name)
		default:
			d.Specs = append(d.Specs, name)
		}
	}
	return nil
}

// fetch keeps the name that a package has in its address, which dnf's errors and download_dir then show.
func (d *dnfRun) fetch(address string) (string, error) {
	folder, err := d.FS.MkdirTemp(d.scratch, "")
	if err != nil {
		return "", err
	}
	name := "package"
	parsed, err := url.Parse(address)
	if err == nil {
		name = path.Base(parsed.Path)
	}
	file := filepath.Join(folder, strings.TrimSuffix(name, ".rpm")+".rpm")
	return file, web.Download(d.Call, address, file, d.ValidateCerts)
}

func (d *dnfRun) database() host.PackageDatabase {
	if d.InstallRoot == "/" {
		return host.PackageDatabase{Manager: host.RPM}
	}
	return host.PackageDatabase{Manager: host.RPM, Root: d.InstallRoot}
}

// installedNames returns the name of each installed package that one of the labels selects.
func (d *dnfRun) installedNames(labels ...string) (names []string, err error) {
	packages, err := d.Packages.Installed(d.Call, d.database(), host.PackageQuery{Names: labels})
	for _, p := range packages {
		names = append(names, p.Name)
	}
	return names, err
}

// groups returns the task's groups as dnf's command line takes them.
func (d *dnfRun) groups() (specs []string) {
	for _, name := range d.Groups {
		specs = append(specs, "@"+name)
	}
	return specs
}
