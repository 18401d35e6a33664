package packages

import (
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// foresee is transact in a preview. apk may fetch an index that has expired, so no run of it is certain.
func (a *apkRun) foresee(transaction *host.Transaction, argv machine.Argv) error {
	outputVaries(a.Host)
	defer a.Assume("runs apk")
	isBehind := a.UpdateCache || isResolverBehind(a.Host, "/etc/apk/repositories")
	out, err := runResolver(a.Host, a.database(), argv.With("--simulate")...)
	a.result.Record(out)
	if err != nil && (!isBehind || transaction.Unlisted) {
		return err
	}
	steps := parseApkSteps(out.Stdout)
	if isBehind && steps == nil {
		steps = transaction.NamedSteps()
	}
	steps, err = stepsLeft(a.Host, a.database(), steps)
	if err != nil {
		return err
	}
	for _, step := range steps {
		a.result.Packages = append(a.result.Packages, step.Name)
	}
	if err := rememberSteps(a.Host, a.database(), steps); err != nil {
		return err
	}
	a.result.Changed = len(steps) > 0 || len(transaction.Install) > 0
	return a.Rewrite(a.World, func(world string) (string, error) { return worldAfter(world, transaction), nil })
}

// parseApkSteps reads lines such as "(1/2) Upgrading foo (1.0-r0 -> 1.1-r0)".
func parseApkSteps(output string) (steps []host.PackageStep) {
	for _, line := range machine.Lines(output) {
		_, text, _ := strings.Cut(line, ") ")
		words := strings.Fields(text)
		if !strings.HasPrefix(line, "(") || len(words) < 3 {
			continue
		}
		version, release, _ := strings.Cut(strings.Trim(words[len(words)-1], "()"), "-")
		build := host.Package{Name: host.BareName(words[1]), Version: version, Release: release}
		steps = append(steps, host.PackageStep{Package: build, Removes: words[0] == "Purging"})
	}
	return steps
}

func worldAfter(world string, transaction *host.Transaction) string {
	if transaction.Unlisted {
		return world
	}
	named := slices.Concat(transaction.Install, transaction.Remove)
	entries := slices.DeleteFunc(strings.Fields(world), func(entry string) bool {
		return slices.ContainsFunc(named, func(target host.PackageTarget) bool { return host.BareName(target.Name) == host.BareName(entry) })
	})
	for _, target := range transaction.Install {
		entries = append(entries, target.Name)
	}
	slices.Sort(entries)
	return machine.Text(entries)
}
