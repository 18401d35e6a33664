package packages

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// install resolves every name before it changes anything.
func (r *pacmanRun) install(names []string) (err error) {
	var outdated, named, fromRepositories, files []string
	if r.State == "latest" {
		outdated, err = r.outdated()
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		members, targets, err := r.targetsOf(name, outdated)
		if err != nil {
			return fmt.Errorf("Failed to list package %s: %w", name, err)
		}
		named = append(named, members...)
		if isPacmanFile(name) {
			files = append(files, name)
		} else {
			fromRepositories = append(fromRepositories, targets...)
		}
	}
	if len(fromRepositories) > 0 {
		err = r.add(r.ExtraArgs, machine.Argv{"--sync", "--needed"}.With(fromRepositories...)...)
	}
	if err == nil && len(files) > 0 {
		err = r.add(r.ExtraArgs, machine.Argv{"--upgrade", "--needed"}.With(files...)...)
	}
	if err == nil && r.Reason != "" {
		err = r.setReason(slices.DeleteFunc(named, func(name string) bool { return r.ReasonFor == "new" && r.isInstalled(name) }))
	}
	r.setMessage("package(s) already installed", "Would have installed %d packages", "Installed %d package(s)")
	return err
}

// targetsOf returns the packages that a name stands for, and what to ask pacman for so that they are as the task wants.
func (r *pacmanRun) targetsOf(name string, outdated []string) (members, targets []string, err error) {
	members, err = r.resolve(name)
	repository, bare := "", name
	if i := strings.Index(name, "/"); i >= 0 {
		repository, bare = name[:i+1], name[i+1:]
	}
	if !isPacmanFile(name) && strings.ContainsAny(name, "<>=") {
		// The installed version may meet a bound that no repository's does, or miss one that a repository's meets.
		isProvided, unknown := r.Packages.Provides(r.Call, r.database(), bare)
		isMet := unknown == nil && isProvided
		if isMet && !slices.ContainsFunc(members, func(member string) bool { return slices.Contains(outdated, member) }) {
			return slices.DeleteFunc(members, func(member string) bool { return !r.isInstalled(member) }), nil, nil
		}
		return members, []string{name}, err
	}
	for _, member := range members {
		if !r.isInstalled(member) || slices.Contains(outdated, member) {
			targets = append(targets, repository+member)
		}
	}
	return members, targets, err
}

// add runs a command that installs or upgrades packages.
func (r *pacmanRun) add(extra string, words ...string) error {
	added, err := r.transact(extra, words...)
	if len(added) == 0 {
		return err
	}
	if r.result.Change == nil {
		r.result.Change = &host.Diff{Before: "", After: ""}
	}
	var before, after []string
	for _, p := range added {
		r.addToResult(p.Name)
		after = append(after, p.Name+"-"+p.Version)
		if r.isInstalled(p.Name) {
			before = append(before, p.Name+"-"+r.installed[p.Name])
		}
	}
	r.result.Change.Before = fmt.Sprint(r.result.Change.Before, machine.Text(before))
	r.result.Change.After = fmt.Sprint(r.result.Change.After, machine.Text(after))
	return nil
}

// addToResult adds a package to the result, whose list stays sorted.
func (r *pacmanRun) addToResult(name string) {
	i, found := slices.BinarySearch(r.result.Packages, name)
	if !found {
		r.result.Packages = slices.Insert(r.result.Packages, i, name)
	}
}

func (r *pacmanRun) setReason(names []string) error {
	kind := "explicit"
	if r.Reason == "dependency" {
		kind = "deps"
	}
	right, err := r.versions(host.PackageQuery{Reason: kind})
	names = slices.DeleteFunc(names, func(name string) bool { return right[name] != "" })
	if err != nil || len(names) == 0 {
		return err
	}
	if err := r.Apply(machine.Argv{r.Executable, "--noconfirm", "--database", "--as" + kind}.With(names...)...); err != nil {
		return err
	}
	r.result.Changed = true
	for _, name := range names {
		r.addToResult(name)
	}
	return nil
}
