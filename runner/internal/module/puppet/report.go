package puppet

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/module"
)

// The files that Puppet is told to write in the scratch folder.
const (
	reportFile  = "report.yaml"
	summaryFile = "summary.yaml"
)

// The statuses of a Resource.
const (
	statusChanged = "changed"
	statusPending = "pending"
	statusFailed  = "failed"
	statusSkipped = "skipped"
)

// maxErrors bounds a Cause. All of them are in Errors.
const maxErrors = 20

// Report is what a run did, as fields of a result. Embed it in that of a module with the trait modspec.ListsResources.
type Report struct {
	// Resources are those that were not in order, as Puppet came to them.
	Resources []Resource `out:"resources"`
	Counts    Counts     `out:"resource_counts"`
	Warnings  []string   `out:"puppet_warnings"`
	Errors    []string   `out:"puppet_errors"`
	// Noop says that the whole run was one, whether the command line or the host's puppet.conf asked for it.
	Noop          bool   `out:"noop"`
	ConfigVersion string `out:"config_version"`
	// Found says that Puppet wrote a report. Without one, only Warnings and Errors are known.
	Found bool `out:"report_found"`
}

// Counts are the numbers of Resources with each status.
type Counts struct {
	Changed int `out:"changed"`
	Pending int `out:"pending"`
	Failed  int `out:"failed"`
	Skipped int `out:"skipped"`
}

// Resource is what becomes an event.Resource on the controller.
type Resource struct {
	Name    string   `out:"resource"`
	Status  string   `out:"status"`
	File    string   `out:"file"`
	Line    int      `out:"line"`
	Changes []Change `out:"changes"`
	Cause   string   `out:"cause,omitempty"`
	Diff    string   `out:"diff,omitempty"`
}

// Change is one property that changed, would have, or could not. Old and New are empty if Puppet does not show them.
type Change struct {
	Property string `out:"property"`
	Old      string `out:"old"`
	New      string `out:"new"`
	Message  string `out:"message"`
}

// ReportArguments make `puppet apply` write its report in the private folder scratch, where no other run's can be taken for it.
// They must come after the user's own. After a real run, KeepReport gives the host its copy.
func ReportArguments(scratch string, diff bool) []string {
	if diff {
		return []string{reportArgument(scratch), "--show_diff"}
	}
	return []string{reportArgument(scratch), "--no-show_diff"}
}

func reportArgument(scratch string) string {
	return "--lastrunreport=" + filepath.Join(scratch, reportFile)
}

// DryRunArguments go with --noop and ReportArguments. They keep a dry run out of the host's summary and report processors.
func DryRunArguments(scratch string) []string {
	return []string{"--lastrunfile=" + filepath.Join(scratch, summaryFile), "--report", "--reports=none"}
}

// ReadReport reads what a run left in scratch, and what it printed. Paths under environmentDir, which may be empty, become relative to it.
func ReadReport(scratch, environmentDir string, out module.Output) Report {
	var r Report
	r.Warnings, r.Errors = readConsole(out.Stderr)
	if len(r.Errors) == 0 && out.RC != unchanged && out.RC != changed {
		r.Errors = lastWords(out)
	}
	return r
}

// Cause is why the run failed, in Puppet's words.
func (r Report) Cause() string {
	if len(r.Errors) <= maxErrors {
		return strings.Join(r.Errors, "\n")
	}
	rest := fmt.Sprintf("... and %d more errors", len(r.Errors)-maxErrors)
	return strings.Join(append(slices.Clone(r.Errors[:maxErrors]), rest), "\n")
}
