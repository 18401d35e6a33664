package packages

import (
	"slices"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// The resolvers of apk, dnf and pacman see only the real host.
const behindNote = "packages:resolver is behind"

// noteResolverBehind follows an update or a transaction, which a preview does not make.
func noteResolverBehind(h *machine.Host) error {
	if !h.Previewing() || h.Check {
		return nil
	}
	return h.Forecast.Remember(behindNote, true)
}

// isResolverBehind reports whether the real run's resolver may know more than a preview's, given where its repositories are set up.
func isResolverBehind(h *machine.Host, configuration ...string) bool {
	if !h.Previewing() {
		return false
	}
	var isBehind bool
	return h.Forecast.Recall(behindNote, &isBehind) != nil || isBehind || h.Shadowed(configuration...)
}

// askResolver runs a program that only reads a database and its repositories' lists. Its status is part of the answer.
func askResolver(h *machine.Host, database host.PackageDatabase, argv ...string) (host.Output, error) {
	return h.Exec(resolverQuestion(h, database, argv))
}

// runResolver is askResolver for a program that must succeed.
func runResolver(h *machine.Host, database host.PackageDatabase, argv ...string) (host.Output, error) {
	return h.Must(resolverQuestion(h, database, argv))
}

func resolverQuestion(h *machine.Host, database host.PackageDatabase, argv []string) host.Command {
	if h.Previewing() {
		return database.Question(host.Command{Argv: argv})
	}
	return host.Command{Argv: argv}
}

// stepsLeft drops the steps that earlier tasks of a preview have taken.
func stepsLeft(h *machine.Host, database host.PackageDatabase, steps []host.PackageStep) ([]host.PackageStep, error) {
	installed, err := h.Packages.Installed(h.Call, database, host.PackageQuery{Details: true})
	return slices.DeleteFunc(steps, func(step host.PackageStep) bool {
		isThere := slices.ContainsFunc(installed, func(p host.Package) bool {
			isThatBuild := p.Version == step.Version && p.Release == step.Release
			return p.Name == step.Name && (step.Removes || isThatBuild || p.Version == host.UnknownVersion)
		})
		return isThere != step.Removes
	}), err
}

// rememberSteps has the shadow take steps, unless in check mode.
func rememberSteps(h *machine.Host, database host.PackageDatabase, steps []host.PackageStep) error {
	if h.Check || len(steps) == 0 {
		return nil
	}
	if _, err := h.Packages.Transact(h.Call, host.Transaction{Database: database, Steps: steps}, host.Command{}); err != nil {
		return err
	}
	return noteResolverBehind(h)
}
