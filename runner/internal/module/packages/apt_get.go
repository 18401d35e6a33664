package packages

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// runApt is runManager for apt-get or dpkg.
func runApt(h *machine.Host, transaction *host.Transaction, argv ...string) (host.Output, error) {
	return runManager(h, transaction, host.Command{Argv: argv, Env: []string{"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical"}})
}

func (a *aptRun) dpkgOptions(prefix string) (argv machine.Argv) {
	for option := range strings.SplitSeq(a.DpkgOptions, ",") {
		option = strings.TrimSpace(option)
		argv = argv.If(option != "", prefix+"--"+option)
	}
	return argv
}

func (a *aptRun) installOptions() machine.Argv {
	argv := machine.Argv{}.Option("-t", a.DefaultRelease).If(a.FailOnAutoremove, "--no-remove").
		If(a.AllowUnauthenticated, "--allow-unauthenticated").If(a.AllowDowngrade, "--allow-downgrades")
	if a.InstallRecommends != nil {
		argv = argv.With("-o", fmt.Sprint("APT::Install-Recommends=", *a.InstallRecommends))
	}
	return argv
}

func (a *aptRun) aptGetCommand() machine.Argv {
	return machine.Argv{"apt-get", "-y", "-q=1"}.
		With(a.dpkgOptions("-oDpkg::Options::=")...).If(a.Force, "--force-yes").If(a.AllowChangeHeld, "--allow-change-held-packages")
}

// aptStep is one line of a simulation: Inst, Conf, Remv or Purg, or the Del of a download.
type aptStep struct {
	verb, name string
	// from is the version that is installed, if any, and to the one that will be.
	from, to string
}

func (s aptStep) removes() bool { return s.verb == "Remv" || s.verb == "Purg" }

func parseAptSteps(output string) (steps []aptStep) {
	for _, line := range machine.Lines(output) {
		words := strings.Fields(line)
		if len(words) < 2 || line[0] == ' ' || !slices.Contains([]string{"Inst", "Conf", "Remv", "Purg", "Del"}, words[0]) {
			continue
		}
		step := aptStep{verb: words[0], name: words[1]}
		rest := words[2:]
		if len(rest) > 0 && strings.HasPrefix(rest[0], "[") {
			step.from, rest = strings.Trim(rest[0], "[]"), rest[1:]
		}
		if len(rest) > 0 && strings.HasPrefix(rest[0], "(") {
			step.to = rest[0][1:]
		}
		steps = append(steps, step)
	}
	return steps
}

// simulate asks apt-get what it would do.
func (a *aptRun) simulate(words machine.Argv) ([]aptStep, error) {
	out, err := askApt(a.Host, a.aptGetCommand().With("--simulate").With(words...)...)
	return parseAptSteps(out.Stdout), err
}

// aptGet runs apt-get, as a simulation in check mode. The transaction is nil for autoclean, which only deletes downloads.
func (a *aptRun) aptGet(transaction *host.Transaction, words machine.Argv) error {
	if a.Previewing() {
		return a.foresee(transaction, words)
	}
	out, changed, err := a.transact(transaction, a.aptGetCommand().If(a.Check, "--simulate").With(words...))
	if a.Check || transaction == nil {
		changed = len(parseAptSteps(out.Stdout)) > 0
	}
	if err == nil && changed {
		a.noteChange(aptPlan(out.Stdout))
	}
	return err
}

// aptArguments returns the targets as apt-get takes them.
func aptArguments(targets []host.PackageTarget) (words []string) {
	for _, target := range targets {
		if target.Version == "" {
			words = append(words, target.Name)
		} else {
			words = append(words, target.Name+"="+target.Version)
		}
	}
	return words
}

func (a *aptRun) noteChange(description string) {
	a.result.Changed = true
	if !a.Diff {
		return
	}
	if a.result.Change != nil {
		description = a.result.Change.Prepared + "\n\n" + description
	}
	a.result.Change = &host.Diff{Prepared: description}
}

// transact runs apt-get or dpkg, and reports whether dpkg's database changed.
func (a *aptRun) transact(transaction *host.Transaction, argv machine.Argv) (out host.Output, changed bool, err error) {
	err = installLocks.whenFree(a.Host, a.LockTimeout, func() error {
		// Read anew: what the last holder of the lock did is not this task's change.
		before, err := readDpkgStatus(a.Host)
		if err != nil {
			return err
		}
		err = a.underPolicy(func() (err error) {
			out, err = runApt(a.Host, transaction, argv...)
			return err
		})
		if err != nil || a.Check {
			return err
		}
		after, err := readDpkgStatus(a.Host)
		changed = err == nil && !after.equal(before)
		return err
	})
	a.result.Record(out)
	return out, changed, err
}

// aptPlan is the part of apt-get's output that tells a reader what it will do. It is only shown.
func aptPlan(output string) string {
	lines := machine.Lines(output)
	end := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, " newly installed, ") })
	if end >= 0 {
		lines = lines[:end+1]
	}
	return strings.Join(lines[slices.Index(lines, "Reading state information...")+1:], "\n")
}
