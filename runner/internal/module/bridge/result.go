package bridge

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/puppet"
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

// apply runs Puppet on a release. differs says that the release is not what the host had.
func (r *hostRun) apply(release string, differs bool) (*result, error) {
	arguments := r.settings(release)
	reporter := puppet.NewReporter(r.call, r.command(arguments), r.scratch, r.Dry)
	showDiff := "--no-show_diff"
	if r.call.Diff {
		showDiff = "--show_diff"
	}
	arguments = slices.Concat(arguments, reporter.Arguments(), []string{showDiff}, r.confining)
	if r.Enforce && !r.Dry {
		arguments = append(arguments, "--no-noop")
	}
	if r.Dry {
		arguments = append(arguments, "--noop")
	}
	command := r.command(append(arguments, r.locate(release, r.Manifest)))
	command.Stream = true
	began := time.Now()
	out, err := r.execute(command)
	done := &result{
		Timing: module.Since(began, r.call.Zone()), Report: reporter.Collect(r.locate(release, "."), out),
		RC: out.RC, Command: command.Argv, Stdout: strings.TrimRight(out.Stdout, "\r\n"), Stderr: strings.TrimRight(out.Stderr, "\r\n"),
		Environment: r.Environment, Commit: r.Commit,
	}
	// Under noop Puppet exits 0 whatever is pending.
	wouldChange := done.Noop && done.Counts.Pending > 0
	didChange := out.RC == puppet.Changed || out.RC == puppet.FailedAndChanged || done.Counts.Changed > 0
	done.Changed = differs || didChange || wouldChange
	switch {
	case err != nil:
		done.RC = puppet.DidNotRun
		return done, err
	case out.RC != puppet.Unchanged && out.RC != puppet.Changed:
		return done, errors.New(strings.TrimSpace(fmt.Sprintf("Puppet failed with status %d\n%s", out.RC, done.Cause())))
	case done.Changed:
		done.RC = puppet.Changed
	}
	return done, nil
}
