package shadow

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

const packagesChangedKey = "packages"

// packages is the real set of packages, with the transactions of the preview so far.
type packages struct{ *view }

func newPackages(v *view) host.Packages { return packages{v} }

// PackagesChanged reports whether an earlier task would have installed, upgraded or removed a package, and so files that the shadow lacks.
func (v *view) PackagesChanged() bool {
	step, err := v.lastTransaction()
	return err != nil || step != 0
}

// lastTransaction returns the last step that changes packages, or 0.
func (v *view) lastTransaction() (step int, err error) {
	err = v.Recall(packagesChangedKey, &step)
	return step, err
}

// packageSteps has the last step for each name in a database other than dpkg's.
type packageSteps map[string]host.PackageStep

func stepsKey(database host.PackageDatabase) string {
	return "packages:" + string(database.Manager) + ":" + database.Root
}

func (p packages) steps(database host.PackageDatabase) (packageSteps, error) {
	steps := packageSteps{}
	err := p.Recall(stepsKey(database), &steps)
	return steps, err
}

// databaseQuestions runs the programs that read a database. rpm's writes beside its files if it may.
type databaseQuestions struct {
	host.Programs
	forecast host.Forecast
	database host.PackageDatabase
}

func (q databaseQuestions) Exec(ctx context.Context, program host.Program) (host.Output, error) {
	program.Command = q.database.Question(program.Command)
	program.Environ = slices.Concat(program.Environ, program.Env)
	out, err := q.Programs.Exec(ctx, program)
	if program.AsNobody && out.Stderr != "" {
		q.forecast.Assume("asks " + string(q.database.Manager) + " without the rights of root")
	}
	return out, err
}

// asking returns a call for the real Packages, whose programs are all questions.
func asking(c *host.Call, database host.PackageDatabase) *host.Call {
	questions := *c
	questions.Programs = databaseQuestions{c.Programs, c.Forecast, database}
	return &questions
}

// unread is for the error of a database's program, which the real run's, with more rights, may not have.
func (p packages) unread(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(p.GiveUp("needs a database of packages that it cannot read without writing"), err)
}

func (p packages) Installed(c *host.Call, database host.PackageDatabase, query host.PackageQuery) ([]host.Package, error) {
	if database.Manager == host.Dpkg {
		return p.dpkgInstalled(c)
	}
	steps, err := p.steps(database)
	if err != nil {
		return nil, err
	}
	installed, err := p.real.Packages.Installed(asking(c, database), database, query)
	if err != nil {
		return nil, p.unread(err)
	}
	installed = slices.DeleteFunc(installed, func(real host.Package) bool {
		_, changed := steps[real.Name]
		return changed
	})
	for _, name := range slices.Sorted(maps.Keys(steps)) {
		step := steps[name]
		isSelected := query.Reason != "deps" && (query.Names == nil || slices.ContainsFunc(query.Names, labelsOf(step.Package)))
		if isSelected && !step.Removes {
			installed = append(installed, step.Package)
		}
	}
	return installed, nil
}

// labelsOf returns a test for the labels that select a package in rpm's database.
func labelsOf(p host.Package) func(string) bool {
	build := p.Name + "-" + p.Version + "-" + p.Release
	labels := []string{p.Name, p.Name + "." + p.Arch, p.Name + "-" + p.Version, build, build + "." + p.Arch}
	return func(label string) bool { return slices.Contains(labels, label) }
}

// Provides takes a package that the preview has installed to meet any bound.
func (p packages) Provides(c *host.Call, database host.PackageDatabase, names ...string) (bool, error) {
	steps, err := p.steps(database)
	if err != nil {
		return false, err
	}
	var untouched []string
	for _, name := range names {
		bare := host.BareName(name)
		for _, step := range steps {
			if !step.Removes && (step.Name == bare || slices.Contains(strings.Fields(step.Provides), bare)) {
				return true, nil
			}
		}
		if !steps[bare].Removes {
			untouched = append(untouched, name)
		}
	}
	if untouched == nil {
		return false, nil
	}
	provided, err := p.real.Packages.Provides(asking(c, database), database, untouched...)
	return provided, p.unread(err)
}

func (p packages) Transact(c *host.Call, transaction host.Transaction, _ host.Command) (host.Output, error) {
	if c.Process.Geteuid() != 0 {
		return host.Output{RC: -1}, p.GiveUp("changes packages, and not as root")
	}
	steps := transaction.Steps
	if steps == nil {
		steps = transaction.NamedSteps()
	}
	if slices.ContainsFunc(steps, func(step host.PackageStep) bool { return !step.Removes }) {
		p.Assume("installs packages, whose files and scripts a preview does not see")
	} else {
		p.Assume("removes packages, whose files and scripts a preview does not see")
	}
	if err := p.Remember(packagesChangedKey, p.preview.Step); err != nil {
		return host.Output{RC: -1}, err
	}
	if transaction.Database.Manager == host.Dpkg {
		return host.Output{}, p.recordDpkg(steps)
	}
	return host.Output{}, p.record(c, transaction.Database, steps)
}

func (p packages) record(c *host.Call, database host.PackageDatabase, steps []host.PackageStep) error {
	installed, err := p.Installed(c, database, host.PackageQuery{Details: true})
	if err != nil {
		return err
	}
	before := map[string]string{}
	for _, old := range installed {
		before[old.Name] = fullVersion(old)
	}
	noted, err := p.steps(database)
	if err != nil {
		return err
	}
	for _, step := range steps {
		after := ""
		if !step.Removes {
			after = fullVersion(step.Package)
			step.Label = cmp.Or(step.Label, step.Name+"-"+after)
		}
		p.foreseePackage(step.Name, before[step.Name], after)
		noted[step.Name] = step
	}
	return p.Remember(stepsKey(database), noted)
}

func fullVersion(p host.Package) string {
	version := p.Version
	if p.Epoch != "" && p.Epoch != "0" {
		version = p.Epoch + ":" + version
	}
	if p.Release != "" {
		version += "-" + p.Release
	}
	return version
}

// foreseePackage lists a change between two versions, of which the empty one stands for absence.
func (p packages) foreseePackage(name, before, after string) {
	change := event.Change{Action: event.Modify, Kind: event.PackageKind, Name: name, Detail: before + " -> " + after}
	switch {
	case before == "" && after == "":
		return
	case before == "":
		change.Action, change.Detail = event.Add, after
	case after == "":
		change.Action, change.Detail = event.Remove, before
	}
	change.Detail = strings.ReplaceAll(change.Detail, host.UnknownVersion, "unknown version")
	p.Foresee(wire.Change{Change: change, Before: before, After: after})
}
