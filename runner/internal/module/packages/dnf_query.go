package packages

import (
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

type listedPackage struct {
	Name    string `out:"name"`
	Epoch   string `out:"epoch"`
	Version string `out:"version"`
	Release string `out:"release"`
	Arch    string `out:"arch"`
	Repo    string `out:"repo"`
	ENVRA   string `out:"envra"`
	NEVRA   string `out:"nevra"`
	State   string `out:"yumstate"`
}

type listedRepository struct {
	ID    string `out:"repoid"`
	State string `out:"state"`
}

func isRPMFile(spec string) bool {
	return strings.HasSuffix(spec, ".rpm") || strings.Contains(spec, "://")
}

func (d *dnfRun) rpm(words ...string) machine.Argv {
	return machine.Argv{"rpm"}.If(d.InstallRoot != "/", "--root", d.InstallRoot).With(words...)
}

func (d *dnfRun) installedNow() ([]string, error) {
	out, err := d.Run(d.rpm("-qa")...)
	return slices.Sorted(strings.FieldsSeq(out.Stdout)), err
}

// partition separates the names that installed packages satisfy from the rest. It asks rpm, which starts far sooner than dnf.
func (d *dnfRun) partition() (installed, others []string, err error) {
	for _, spec := range d.Name {
		names, err := d.satisfiedBy(spec)
		if err != nil {
			return nil, nil, err
		}
		// A pattern may also cover packages that are not installed yet.
		if len(names) == 0 || isGlob(spec) && d.State != "absent" {
			others = append(others, spec)
		}
		installed = append(installed, names...)
	}
	return installed, others, nil
}

// satisfiedBy returns what to call the installed packages that a spec stands for.
func (d *dnfRun) satisfiedBy(spec string) ([]string, error) {
	const names = `%{NAME}\n`
	switch {
	case spec[0] == '@' || isRPMFile(spec) && d.State != "absent":
		return nil, nil
	case isRPMFile(spec):
		out, err := d.Run(d.rpm("-qp", "--qf", "%{NAME}", spec)...)
		if err != nil {
			return nil, err
		}
		spec = out.Stdout
	case strings.ContainsAny(spec, "<>="):
		out, err := d.run(machine.Argv{"-q", "repoquery", "--installed", "--whatprovides", spec})
		return strings.Fields(out.Stdout), err
	case isGlob(spec):
		out, err := d.Run(d.rpm("-qa", "--qf", names, spec)...)
		if out.Stdout != "" || err != nil || d.State != "absent" {
			return strings.Fields(out.Stdout), err
		}
	}
	if out, err := d.Ask(d.rpm("-q", spec)...); out.RC == 0 || err != nil {
		return []string{spec}, err
	}
	// To remove a name is not to remove another package that stands in for it.
	if d.State == "absent" && spec[0] != '/' {
		return nil, nil
	}
	out, err := d.Ask(d.rpm("-q", "--qf", names, "--whatprovides", spec)...)
	if out.RC != 0 {
		return nil, err
	}
	return strings.Fields(out.Stdout), nil
}

func (d *dnfRun) list() error {
	switch d.List {
	case "repos", "repositories":
		out, err := d.run(machine.Argv{"-q", "repolist"})
		for _, line := range machine.Lines(out.Stdout) {
			if id, _, _ := strings.Cut(line, " "); id != "" && !strings.HasPrefix(line, "repo id") {
				d.result.Results = append(d.result.Results, listedRepository{id, "enabled"})
			}
		}
		return err
	case "updates", "upgrades":
		return d.listPackages("--upgrades")
	case "installed", "available":
		return d.listPackages("--" + d.List)
	}
	if err := d.listPackages("--installed", d.List); err != nil {
		return err
	}
	return d.listPackages("--available", d.List)
}

func (d *dnfRun) listPackages(which ...string) error {
	out, err := d.run(machine.Argv{"-q", "repoquery", "--qf", "%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n"}.With(which...))
	for _, line := range machine.Lines(out.Stdout) {
		if f := strings.Fields(line); len(f) == 6 {
			p := listedPackage{Name: f[0], Epoch: f[1], Version: f[2], Release: f[3], Arch: f[4], Repo: f[5], State: "available"}
			p.ENVRA = p.Epoch + ":" + p.Name + "-" + p.Version + "-" + p.Release + "." + p.Arch
			if p.NEVRA = p.ENVRA; which[0] == "--installed" {
				p.State = "installed"
			}
			d.result.Results = append(d.result.Results, p)
		}
	}
	return err
}
