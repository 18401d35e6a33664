package packages

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

// foresee is a task that rpm's database does not settle, in a preview. Any run of dnf may fetch new metadata, so none
// is certain. Only dnf 4 can simulate without writing.
func (d *dnfRun) foresee() error {
	switch {
	case d.List != "" || d.DownloadOnly:
		return d.Unforeseeable("has dnf list or download packages")
	case slices.ContainsFunc(d.Name, func(name string) bool { return strings.Contains(name, "://") }):
		return d.Unforeseeable("downloads a package")
	}
	if err := d.sortTargets(); err != nil {
		return err
	}
	if d.UpdateCache {
		if err := noteResolverBehind(d.Host); err != nil {
			return err
		}
	}
	if !d.changesPackages() {
		d.Assume("updates dnf's metadata")
		return nil
	}
	if d.python != nil && d.Process.Geteuid() != 0 {
		return errNotRoot
	}
	d.Varies("results")
	steps, err := d.foreseeSteps()
	if err == nil {
		steps, err = stepsLeft(d.Host, d.database(), steps)
	}
	if err == nil {
		err = rememberSteps(d.Host, d.database(), steps)
	}
	d.Assume("runs dnf, which may fetch new metadata")
	if err != nil {
		return err
	}
	for _, step := range steps {
		verb := "Installed: "
		if step.Removes {
			verb = "Removed: "
		}
		d.result.Results = append(d.result.Results, verb+cmp.Or(step.Label, step.Name))
		d.result.Changed = true
	}
	return nil
}

func (d *dnfRun) foreseeSteps() ([]host.PackageStep, error) {
	named, err := d.namedSteps()
	if err != nil {
		return nil, err
	}
	isBehind := d.UpdateCache || isResolverBehind(d.Host, "/etc/yum.repos.d", "/etc/dnf")
	answer, isAnswered := d.simulate()
	switch {
	case isAnswered && len(answer.Failures) == 0:
		steps := answer.steps()
		// dnf takes no step for a name that only the shadow has installed or removed.
		if isBehind && (steps == nil || d.State == "absent") {
			steps = append(steps, slices.DeleteFunc(named, func(step host.PackageStep) bool { return hasStepFor(steps, step.Name) })...)
		}
		return steps, nil
	case isAnswered && !isBehind:
		d.result.Failures = &answer.Failures
		return nil, errSomeFailed
	case d.Autoremove || len(d.Groups)+len(d.Files) > 0 || slices.ContainsFunc(d.Specs, isOpenSpec):
		return nil, d.Unforeseeable("needs dnf's resolver, which cannot be asked without a write")
	}
	return named, nil
}

func hasStepFor(steps []host.PackageStep, name string) bool {
	return slices.ContainsFunc(steps, func(step host.PackageStep) bool { return step.Name == name })
}

// isOpenSpec is true of a pattern, a path or a capability, whose package only the resolver can name.
func isOpenSpec(spec string) bool { return strings.ContainsAny(spec, "*?[/(") }

// namedSteps takes the task's plain names at their word.
func (d *dnfRun) namedSteps() (steps []host.PackageStep, err error) {
	for _, spec := range slices.DeleteFunc(slices.Clone(d.Specs), isOpenSpec) {
		name := host.BareName(spec)
		installed, err := d.installedNames(name)
		if err != nil {
			return nil, err
		}
		if d.State == "absent" {
			for _, found := range installed {
				steps = append(steps, host.PackageStep{Package: host.Package{Name: found}, Removes: true})
			}
			continue
		}
		isProvided, err := d.Packages.Provides(d.Call, d.database(), name)
		if err != nil {
			return nil, err
		}
		if installed == nil && !isProvided && !d.UpdateOnly {
			steps = append(steps, host.PackageStep{Package: host.Package{Name: name, Version: host.UnknownVersion}})
		}
	}
	return steps, nil
}

// simulate has the driver of dnf 4 resolve the task from the metadata that is cached, with no right to write.
func (d *dnfRun) simulate() (answer dnf4Answer, isAnswered bool) {
	if d.python == nil || d.Shadowed(d.Files...) {
		return answer, false
	}
	task, err := json.Marshal(dnf4Task{dnfParams: d.dnfParams, dnfTargets: d.dnfTargets, Check: true, ReadOnly: true})
	driver, unpacked := zippedDriver()
	if errors.Join(err, unpacked) != nil {
		return answer, false
	}
	command := host.Command{Argv: d.python.With("-B", "/proc/self/fd/3", "/proc/self/fd/4", "-"), Inputs: []io.Reader{driver, bytes.NewReader(task)}}
	out, err := d.Must(d.database().Question(command))
	if err != nil || json.Unmarshal([]byte(out.Stdout), &answer) != nil {
		return answer, false
	}
	return answer, answer.Error == ""
}

// zippedDriver returns the driver as one file that Python can run.
func zippedDriver() (io.Reader, error) {
	sources, err := fs.Sub(dnf4Driver, "dnf4")
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := archive.AddFS(sources); err != nil {
		return nil, err
	}
	return &packed, archive.Close()
}

// steps leaves out the removal of a build that another of its name replaces.
func (a dnf4Answer) steps() (steps []host.PackageStep) {
	for _, p := range a.Added {
		build := host.Package{Name: p.Name, Version: p.Version, Release: p.Release, Arch: p.Arch, Provides: p.Provides}
		build.Label = p.Name + "-" + p.Version + "-" + p.Release + "." + p.Arch
		if p.Epoch != "0" {
			build.Epoch, build.Label = p.Epoch, p.fullName()
		}
		steps = append(steps, host.PackageStep{Package: build})
	}
	for _, p := range a.Removed {
		if !hasStepFor(steps, p.Name) {
			steps = append(steps, host.PackageStep{Package: host.Package{Name: p.Name}, Removes: true})
		}
	}
	return steps
}
