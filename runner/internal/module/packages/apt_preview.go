package packages

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// outputVaries is for a result that has what a program would print.
func outputVaries(h *machine.Host) { h.Varies("stdout", "stdout_lines", "stderr", "stderr_lines") }

// foresee is aptGet in a preview: it learns from a simulation what apt-get would do, and has the shadow remember that.
func (a *aptRun) foresee(transaction *host.Transaction, words machine.Argv) error {
	outputVaries(a.Host)
	return installLocks.whenFree(a.Host, a.LockTimeout, func() error {
		// The real apt-get refuses to start, and a simulation does not.
		if journal := a.Glob("/var/lib/dpkg/updates/[0-9]*"); len(journal) > 0 {
			a.Assume("needs dpkg, which is at work or was interrupted")
		}
		question := &aptQuestion{argv: a.aptGetCommand().With("--simulate").With(words...)}
		out, err := question.ask(a.Host)
		a.result.Record(out)
		if err != nil {
			return err
		}
		simulated := parseAptSteps(out.Stdout)
		if transaction == nil {
			if simulated != nil {
				a.Assume("deletes apt's downloads")
				a.noteChange(aptPlan(out.Stdout))
			}
			return nil
		}
		steps, err := a.packageSteps(simulated)
		if err != nil {
			return err
		}
		if question.missedStatus {
			steps = a.reconcile(*transaction, steps)
		}
		if len(steps) == 0 {
			return nil
		}
		a.noteChange(aptPlan(out.Stdout))
		return a.commit(*transaction, steps)
	})
}

// packageSteps returns the last step of a simulation for each package.
func (a *aptRun) packageSteps(simulated []aptStep) (steps []host.PackageStep, err error) {
	last := map[string]aptStep{}
	for _, step := range simulated {
		last[a.status.key(step.name)] = step
	}
	var arriving []host.PackageTarget
	for _, key := range slices.Sorted(maps.Keys(last)) {
		step := last[key]
		steps = append(steps, host.PackageStep{Package: host.Package{Name: key, Version: step.to}, Removes: step.removes(), Purges: step.verb == "Purg"})
		if !step.removes() {
			arriving = append(arriving, host.PackageTarget{Name: key, Version: step.to})
		}
	}
	controls, err := a.askControls(arriving)
	for i := range steps {
		steps[i].Control = controls[steps[i].Name]
	}
	return steps, err
}

// reconcile corrects the steps of a resolver that saw the real packages: it drops what the shadow has done, and adds
// what the task names.
func (a *aptRun) reconcile(transaction host.Transaction, steps []host.PackageStep) []host.PackageStep {
	for _, named := range transaction.NamedSteps() {
		isCovered := slices.ContainsFunc(steps, func(step host.PackageStep) bool { return step.Name == named.Name })
		if !isCovered && named.Version != host.UnknownVersion {
			steps = append(steps, named)
		}
	}
	return slices.DeleteFunc(steps, func(step host.PackageStep) bool {
		entry := a.status.find(step.Name)
		if step.Removes {
			hasWork := entry.isUnpacked() || step.Purges && entry.hasFiles()
			return !hasWork
		}
		return entry.isInstalled() && entry.Version == step.Version
	})
}

// commit has the shadow remember steps, and which of the new packages come only as dependencies.
func (a *aptRun) commit(transaction host.Transaction, steps []host.PackageStep) error {
	if a.Check {
		return nil
	}
	var automatic, manual []string
	for _, step := range steps {
		isNamed := slices.ContainsFunc(transaction.Install, func(target host.PackageTarget) bool {
			return target.Name == step.Name || target.Version == "" && parseDpkgEntry(step.Control).isProviderOf(host.BareName(target.Name))
		})
		switch {
		case step.Removes || isNamed:
			manual = append(manual, step.Name)
		case !a.status.find(step.Name).isUnpacked():
			automatic = append(automatic, step.Name)
		}
	}
	transaction.Steps = steps
	if _, err := a.Packages.Transact(a.Call, transaction, host.Command{}); err != nil {
		return err
	}
	return errors.Join(a.mark(manual, false), a.mark(automatic, true))
}

// takeOnTrust notes a package that apt cannot find, where an update that the preview has not made may bring it.
func (a *aptRun) takeOnTrust(spec aptSpec) {
	a.Assume("installs " + spec.name + ", which only an update of the package lists could supply")
	entry := a.status.find(spec.name)
	isThere := entry.isInstalled() && (entry.Version == host.UnknownVersion || spec.accepts(entry.Version))
	if isThere || a.OnlyUpgrade && !entry.isUnpacked() {
		return
	}
	target := host.PackageTarget{Name: a.status.key(spec.name)}
	if spec.operator == "=" && !isGlob(spec.version) {
		target.Version = spec.version
	}
	a.trusted = append(a.trusted, target)
}

// installTrusted has the shadow remember the packages that were taken on trust.
func (a *aptRun) installTrusted() error {
	if a.trusted == nil {
		return nil
	}
	outputVaries(a.Host)
	a.result.Record(host.Output{})
	transaction := host.Transaction{Database: dpkgDatabase, Install: a.trusted}
	return installLocks.whenFree(a.Host, a.LockTimeout, func() error {
		a.noteChange("The following packages are not in the present lists, and are taken to be installed:\n  " + strings.Join(aptArguments(a.trusted), " "))
		return a.commit(transaction, transaction.NamedSteps())
	})
}
