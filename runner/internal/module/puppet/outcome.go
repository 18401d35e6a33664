package puppet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
)

// Puppet's detailed exit codes, and that of the timeout command.
const (
	Unchanged        = 0
	DidNotRun        = 1
	Changed          = 2
	Failed           = 4
	FailedAndChanged = 6
	timedOut         = 124
)

// EndedNormally tells the statuses of a run that came to its end, even if resources failed.
func EndedNormally(status int) bool {
	return slices.Contains([]int{Unchanged, Changed, Failed, FailedAndChanged}, status)
}

// refusal is the result on a host whose agent is disabled.
type refusal struct {
	module.Result
	Disabled bool `out:"disabled"`
}

type result struct {
	module.Result
	RC       int    `out:"rc"`
	Stdout   string `out:"stdout"`
	Stderr   string `out:"stderr"`
	Disabled *bool  `out:"disabled,omitempty"`
	Error    bool   `out:"error,omitempty"`
	Report
}

func interpret(out host.Output, report Report) (*result, error) {
	r := &result{RC: out.RC, Stdout: out.Stdout, Stderr: out.Stderr, Report: report}
	r.Changed = out.RC == Changed || out.RC == FailedAndChanged
	summary := fmt.Sprintf("puppet failed with return code: %d", out.RC)
	switch out.RC {
	case Unchanged, Changed:
		r.RC = 0
		return r, nil
	case DidNotRun:
		r.Disabled, r.Error, summary = new(strings.Contains(out.Stdout, "administratively disabled")), true, "puppet did not run"
		if *r.Disabled {
			summary = errDisabled.Error()
		}
	}
	return r, errors.New(strings.TrimSpace(summary + "\n" + report.Cause()))
}

// pendingChanges reads how many resources were out of sync from a run's summary.
func pendingChanges(fsys host.FS, summary string) (count int, known bool) {
	data, _ := fsys.ReadFile(summary)
	for line := range strings.Lines(string(data)) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "out_of_sync: "); ok {
			count, err := strconv.Atoi(text)
			return count, err == nil
		}
	}
	return 0, false
}
