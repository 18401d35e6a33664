package puppet

import (
	"path/filepath"
	"slices"
	"sync"

	"hoist/runner/internal/host"
)

// The files that Puppet is told to write in the scratch folder.
const (
	reportFile  = "report.yaml"
	summaryFile = "summary.yaml"
)

// Reporter gets the Report of one run of Puppet.
type Reporter struct {
	call *host.Call
	run  host.Command
	// scratch is private, so no other run's report can be taken for this one's.
	scratch string
	dry     bool
	host    func() hostSettings
}

// NewReporter takes the run's command as it is before Arguments are added. A dry run leaves no trace in the host's own reports.
func NewReporter(c *host.Call, run host.Command, scratch string, dry bool) *Reporter {
	host := sync.OnceValue(func() hostSettings { return readHostSettings(c, run) })
	return &Reporter{call: c, run: run, scratch: scratch, dry: dry, host: host}
}

// Arguments must come after the user's own.
func (r *Reporter) Arguments() []string {
	arguments := []string{"--lastrunreport=" + filepath.Join(r.scratch, reportFile)}
	if r.dry {
		arguments = append(arguments, "--lastrunfile="+filepath.Join(r.scratch, summaryFile))
	}
	if isAgent(r.run) {
		return arguments // an agent sends each report that it writes, so that stays the host's choice
	}
	if r.dry || r.host().reportOff {
		arguments = append(arguments, "--report", "--reports=none")
	}
	// Only the log tells of diffs, which have their file's loglevel, and of refreshes that are pending.
	switch {
	case r.call.Diff:
		arguments = append(arguments, "--verbose")
	case r.host().quiet && (r.dry || r.host().noop || slices.Contains(r.run.Argv, "--noop")):
		arguments = append(arguments, "--log_level=notice")
	}
	return arguments
}

// Collect reads what the run left and printed, and gives the host its copy of a real run's report.
// Paths under environmentDir, which may be empty, become relative to it.
func (r *Reporter) Collect(environmentDir string, out host.Output) Report {
	report := readReport(r.call.FS, r.scratch, environmentDir, out)
	report.Errors = withoutNode(report.Errors, r.nodeName)
	if !r.dry && !r.host().reportOff {
		keepReport(r.call, r.scratch, r.run)
	}
	return report
}

// nodeName is empty if Puppet does not tell it.
func (r *Reporter) nodeName() string {
	const setting = "node_name_value"
	said, _ := askSettings(r.call, r.run, setting)
	return said[setting]
}
