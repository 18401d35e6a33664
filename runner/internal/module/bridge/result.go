package bridge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/puppet"
)

// Puppet's detailed exit codes.
const (
	unchanged        = 0
	didNotRun        = 1
	changed          = 2
	failed           = 4
	failedAndChanged = 6
)

// result is registered as puppet_result. Its rc is that of apply.sh.
type result struct {
	module.Result
	puppet.Report
	module.Timing
	Msg         string   `out:"msg"`
	Failed      bool     `out:"failed"`
	RC          int      `out:"rc"`
	Command     []string `out:"cmd"`
	Stdout      string   `out:"stdout"`
	Stderr      string   `out:"stderr"`
	Environment string   `out:"environment"`
	Commit      string   `out:"commit"`
}

func endedNormally(status int) bool {
	return slices.Contains([]int{unchanged, changed, failed, failedAndChanged}, status)
}

// apply runs Puppet on a release. differs says that the release is not what the host had.
func (r *hostRun) apply(release string, differs bool) (*result, error) {
	arguments := append(r.settings(release), puppet.ReportArguments(r.scratch, r.call.Diff)...)
	if r.Enforce && !r.Dry {
		arguments = append(arguments, "--no-noop")
	}
	if r.Dry {
		arguments = slices.Concat(arguments, []string{"--noop"}, puppet.DryRunArguments(r.scratch))
	}
	command := r.command(append(arguments, r.locate(release, r.Manifest)))
	command.Stream = true
	began := time.Now()
	out, err := r.execute(command)
	done := &result{
		Report: puppet.ReadReport(r.scratch, r.locate(release, "."), out), Timing: module.Since(began, r.call.Zone()),
		RC: out.RC, Command: command.Argv, Stdout: strings.TrimRight(out.Stdout, "\r\n"), Stderr: strings.TrimRight(out.Stderr, "\r\n"),
		Environment: r.Environment, Commit: r.Commit,
	}
	if !r.Dry {
		puppet.KeepReport(r.call, r.scratch, command)
	}
	// Under noop Puppet exits 0 whatever is pending.
	done.Changed = differs || out.RC == changed || out.RC == failedAndChanged || done.Counts.Changed > 0 || r.Dry && done.Counts.Pending > 0
	switch {
	case err != nil:
		done.RC = didNotRun
		return done, err
	case out.RC != unchanged && out.RC != changed:
		return done, fmt.Errorf("Puppet failed with status %d:\n%s", out.RC, done.Cause())
	case done.Changed:
		done.RC = changed
	}
	return done, nil
}
