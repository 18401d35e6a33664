package puppet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/module"
)

// Puppet's detailed exit codes, and that of the timeout command.
const (
	unchanged        = 0
	didNotRun        = 1
	changed          = 2
	failedAndChanged = 6
	timedOut         = 124
)

type result struct {
	module.Result
	RC       int    `out:"rc"`
	Stdout   string `out:"stdout"`
	Stderr   string `out:"stderr"`
	Disabled *bool  `out:"disabled,omitempty"`
	Error    bool   `out:"error,omitempty"`
}

func interpret(out module.Output) (*result, error) {
	r := &result{RC: out.RC, Stdout: out.Stdout, Stderr: out.Stderr}
	r.Changed = out.RC == changed || out.RC == failedAndChanged
	summary := fmt.Sprintf("puppet failed with return code: %d", out.RC)
	switch out.RC {
	case unchanged, changed:
		r.RC = 0
		return r, nil
	case didNotRun:
		r.Disabled, r.Error, summary = new(strings.Contains(out.Stdout, "administratively disabled")), true, "puppet did not run"
		if *r.Disabled {
			summary = "Puppet agent is administratively disabled."
		}
	}
	return r, errors.New(strings.TrimSpace(summary + "\n" + ownErrors(out)))
}

// ownErrors picks Puppet's errors from its log, or else gives its last words.
func ownErrors(out module.Output) string {
	var found []string
	var last string
	for line := range strings.Lines(out.Stdout + "\n" + out.Stderr) {
		line = strings.TrimSpace(line)
		if last = cmp.Or(line, last); strings.HasPrefix(line, "Error: ") && !slices.Contains(found, line) {
			found = append(found, line)
		}
		if len(found) == maxErrors {
			return strings.Join(found, "\n") + "\nAny more errors are in stderr."
		}
	}
	return cmp.Or(strings.Join(found, "\n"), last)
}

// pendingChanges reads how many resources were out of sync from a run's summary.
func pendingChanges(summary string) (count int, known bool) {
	data, _ := os.ReadFile(summary)
	for line := range strings.Lines(string(data)) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "out_of_sync: "); ok {
			count, err := strconv.Atoi(text)
			return count, err == nil
		}
	}
	return 0, false
}
