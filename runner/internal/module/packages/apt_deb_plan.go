package packages

import (
	"fmt"
	"slices"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// planFiles returns what apt-get must install before the files. It has apt solve the whole job, then the files'
// dependencies alone: what only the first does to other packages is the files' doing, and is refused.
func (a *aptRun) planFiles(files []debFile) ([]aptStep, error) {
	whole, err := a.simulateFiles(files)
	if err != nil {
		return nil, fmt.Errorf("Dependency is not satisfiable, or the package does not fit this host: %w", err)
	}
	needed, err := a.directNeeds(files, whole)
	if err != nil {
		return nil, err
	}
	forNeeds, err := a.planNeeds(files, needed)
	if err != nil {
		return nil, err
	}
	for _, step := range whole {
		isExplained := slices.ContainsFunc(forNeeds, func(other aptStep) bool { return other.name == step.name && other.verb == step.verb })
		if isExplained {
			continue
		}
		if err := a.refuseSideEffect(files, step); err != nil {
			return nil, err
		}
	}
	return needed, nil
}

// planNeeds returns all that installing the files' dependencies does. One that a file names may push a package out.
// One further down may not, because Ansible may refuse that.
func (a *aptRun) planNeeds(files []debFile, needed []aptStep) ([]aptStep, error) {
	if needed == nil {
		return nil, nil
	}
	steps, err := a.simulate(a.installSteps(files, needed))
	if err != nil || removedBy(steps) == "" {
		return steps, err
	}
	indirect := slices.DeleteFunc(slices.Clone(steps), func(step aptStep) bool {
		isNeeded := slices.ContainsFunc(needed, func(other aptStep) bool { return other.name == step.name })
		return step.verb != "Inst" || step.from != "" || isNeeded
	})
	if len(indirect) == 0 {
		return steps, nil
	}
	forIndirect, err := a.simulate(a.installSteps(files, indirect))
	if toRemove := removedBy(forIndirect); toRemove != "" {
		return nil, fmt.Errorf("Cannot install what the file's dependencies need: %s would have to be removed first", toRemove)
	}
	return steps, err
}

func (a *aptRun) simulateFiles(files []debFile) ([]aptStep, error) {
	resumes := slices.ContainsFunc(files, func(f debFile) bool {
		current := a.status.entries[a.status.keyOf(f.dpkgEntry)]
		return current.isUnpacked() && !current.isInstalled()
	})
	// dpkg installs a file over a package that is on hold.
	words := machine.Argv{"--allow-change-held-packages", "--allow-downgrades", "--allow-unauthenticated", "--no-auto-remove"}.
		With("-o", fmt.Sprint("APT::Install-Recommends=", a.wantsRecommends())).Option("-t", a.DefaultRelease).
		If(a.AllowChangeHeld, "--ignore-hold").If(resumes, "--fix-broken")
	return a.simulate(words.With("install").With(pathsOf(files)...))
}

func (a *aptRun) isAmong(files []debFile, step aptStep) bool {
	return slices.ContainsFunc(files, func(f debFile) bool { return a.status.keyOf(f.dpkgEntry) == a.status.key(step.name) })
}

// directNeeds picks the steps that install what the files name, or a provider of it.
func (a *aptRun) directNeeds(files []debFile, whole []aptStep) ([]aptStep, error) {
	others := slices.DeleteFunc(slices.Clone(whole), func(step aptStep) bool { return step.verb != "Inst" || a.isAmong(files, step) })
	var names []string
	for _, file := range files {
		for _, need := range file.needs {
			names = append(names, need.name)
		}
	}
	if len(others) == 0 || names == nil {
		return nil, nil
	}
	providers, err := askProviders(a.Host, names...)
	for _, provider := range providers {
		names = append(names, withoutArch(provider.name))
	}
	var needed []aptStep
	for _, step := range others {
		if slices.Contains(names, withoutArch(step.name)) {
			needed = append(needed, step)
		}
	}
	return needed, err
}

// installSteps removes nothing for a dependency that Ansible would not have touched: one that is installed already,
// or any that a downgrade needs.
func (a *aptRun) installSteps(files []debFile, steps []aptStep) machine.Argv {
	upgrades := slices.ContainsFunc(steps, func(step aptStep) bool { return step.from != "" })
	return a.installOptions().If(upgrades || hasDowngrade(files), "--no-remove").With("install").With(aptArguments(targetsOfSteps(steps))...)
}

func targetsOfSteps(steps []aptStep) (targets []host.PackageTarget) {
	for _, step := range steps {
		targets = append(targets, host.PackageTarget{Name: step.name, Version: step.to})
	}
	return targets
}

func (a *aptRun) refuseSideEffect(files []debFile, step aptStep) error {
	current := a.status.find(step.name)
	switch {
	case !current.isUnpacked():
		return nil
	case step.verb == "Inst" && !a.isAmong(files, step) && step.to != current.Version:
		return fmt.Errorf("Breaks existing package '%s', which would have to go to version %s", step.name, step.to)
	case !step.removes():
		return nil
	case !slices.ContainsFunc(files, func(f debFile) bool { return f.takesOver(current) }):
		return fmt.Errorf("Conflicts with the installed package '%s', or breaks it: it would have to be removed first", step.name)
	case a.FailOnAutoremove:
		return fmt.Errorf("Packages need to be removed but remove is disabled: the file replaces '%s'", step.name)
	}
	return nil
}

// takesOver reports whether dpkg may remove an installed package for the file. Ansible allows less than dpkg does:
// Replaces must have its real name, and it must not itself rule the file out. A file for all architectures is ruled out
// only through what it provides.
func (f debFile) takesOver(installed *dpkgEntry) bool {
	rulesOut := slices.ContainsFunc(parseDebRelations(installed.Conflicts), func(r debRelation) bool { return f.isProviderOf(r.name) }) ||
		f.Arch != "all" && namesPackage(installed.Conflicts, f.dpkgEntry)
	return namesPackage(f.replaces, installed) && !rulesOut
}
