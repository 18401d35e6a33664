package packages

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/machine"
)

func aptCommand(argv ...string) module.Command {
	return module.Command{Argv: argv, Env: []string{"DEBIAN_FRONTEND=noninteractive", "DEBIAN_PRIORITY=critical"}}
}

func isAptLocked(out module.Output) bool {
	return slices.ContainsFunc([]string{"Could not get lock", "locked by another process"}, func(phrase string) bool {
		return strings.Contains(out.Stderr, phrase)
	})
}

// runApt runs apt-get or dpkg, waiting for their locks.
func runApt(h *machine.Host, lockTimeout int, argv ...string) (module.Output, error) {
	out, err := manage(h, aptCommand(argv...), lockTimeout, isAptLocked)
	if err != nil && isAptLockFault(out) {
		err = fmt.Errorf("Failed to lock apt for exclusive operation: %w", err)
	}
	return out, err
}

func isAptLockFault(out module.Output) bool {
	return isAptLocked(out) || strings.Contains(out.Stderr, "Could not open lock file")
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

// aptGet runs apt-get, as a simulation in check mode, and takes from its summary whether anything changed.
func (a *aptRun) aptGet(words machine.Argv) error {
	argv := machine.Argv{"apt-get", "-y", "-q"}.With(a.dpkgOptions("-oDpkg::Options::=")...).If(a.Force, "--force-yes").
		If(a.AllowChangeHeld, "--allow-change-held-packages").If(a.Check, "--simulate").With(words...)
	out, err := a.runUnderPolicy(argv)
	if err == nil && didAnything(out.Stdout) {
		a.result.Changed = true
		if a.Diff {
			a.result.Change = &module.Diff{Prepared: aptPlan(out.Stdout)}
		}
	}
	return err
}

func isAptSummary(line string) bool {
	return strings.Contains(line, " upgraded, ") && strings.Contains(line, " newly installed, ")
}

func didAnything(output string) bool {
	return slices.ContainsFunc(machine.Lines(output), func(line string) bool {
		verb, _, _ := strings.Cut(line, " ")
		return isAptSummary(line) && !strings.HasPrefix(line, "0 upgraded, 0 newly installed, 0 to remove") ||
			slices.Contains([]string{"Del", "Inst", "Conf", "Remv", "Purg", "Setting", "Removing", "Purging"}, verb)
	})
}

// aptPlan is the part of apt-get's output that says what it will do.
func aptPlan(output string) string {
	lines := machine.Lines(output)
	if end := slices.IndexFunc(lines, isAptSummary); end >= 0 {
		lines = lines[:end+1]
	}
	return strings.Join(lines[slices.Index(lines, "Reading state information...")+1:], "\n")
}

func (a *aptRun) runUnderPolicy(argv machine.Argv) (module.Output, error) {
	if a.PolicyRcD != nil {
		// A second task would take this one's policy for the host's, and put it back for good.
		release, err := a.TakeTurnAt("policy-rc.d")
		if err != nil {
			return module.Output{}, err
		}
		defer release()
	}
	restore, err := a.setPolicy()
	if err != nil {
		return module.Output{}, err
	}
	out, err := runApt(a.Host, a.LockTimeout, argv...)
	a.result.Record(out)
	return out, errors.Join(err, restore())
}

// setPolicy puts the task's policy-rc.d in place of the host's.
func (a *aptRun) setPolicy() (restore func() error, err error) {
	if a.PolicyRcD == nil || a.Check {
		return func() error { return nil }, nil
	}
	path := a.Path("/usr/sbin/policy-rc.d")
	saved := fsutil.TempName(path)
	restore = func() error { return os.Rename(saved, path) }
	if err := os.Rename(path, saved); fsutil.Missing(err) {
		restore = func() error { return os.Remove(path) }
	} else if err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nexit %d\n", *a.PolicyRcD), 0o755); err != nil {
		return nil, errors.Join(err, restore())
	}
	return restore, nil
}
