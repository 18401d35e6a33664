package puppet

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"hoist/runner/internal/host"
)

// The statuses of a Resource.
const (
	statusChanged = "changed"
	statusPending = "pending"
	statusFailed  = "failed"
	statusSkipped = "skipped"
)

// maxErrors bounds a Cause.
const maxErrors = 20

// Report is what a run did, as fields of a result. Embed it in that of a module with the trait modspec.ListsResources.
type Report struct {
	// Resources are those that were not in order, as Puppet came to them.
	Resources []Resource `out:"resources"`
	Counts    Counts     `out:"resource_counts"`
	Warnings  []string   `out:"puppet_warnings"`
	// Errors are those of a run that failed. They are no field, because msg and stderr have them.
	Errors []string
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

func readReport(fsys host.FS, scratch, environmentDir string, out host.Output) Report {
	var r Report
	relative := newRelativePaths(fsys, environmentDir)
	messages := consoleMessages(out.Stderr, !EndedNormally(out.RC))
	doc, err := readDocument(fsys, filepath.Join(scratch, reportFile))
	switch {
	case err == nil:
		r.Found, r.Noop, r.ConfigVersion, r.Resources = true, doc.Noop, doc.ConfigVersion, doc.resources()
		if len(messages) == 0 {
			messages = doc.messages()
		}
		if last := doc.stoppedAt(); last != nil && last.Seconds != nil {
			r.Warnings = []string{"Puppet was stopped while it refreshed " + last.Resource + ", or just after that resource"}
		}
	case !errors.Is(err, fs.ErrNotExist):
		r.Warnings = []string{"Puppet's report could not be read, so no resources are listed: " + err.Error()}
	}
	for i := range r.Resources {
		relative.resource(&r.Resources[i])
		r.Counts.add(r.Resources[i].Status)
	}
	succeeded := out.RC == Unchanged || out.RC == Changed
	r.addMessages(messages, relative, succeeded)
	if len(r.Errors) == 0 && !succeeded {
		if words := lastWords(out); words != "" {
			r.Errors = []string{relative.text(words)}
		}
	}
	return r
}

func (c *Counts) add(status string) {
	switch status {
	case statusChanged:
		c.Changed++
	case statusPending:
		c.Pending++
	case statusFailed:
		c.Failed++
	case statusSkipped:
		c.Skipped++
	}
}

// addMessages sorts Puppet's messages into warnings and errors, each once.
func (r *Report) addMessages(messages []string, relative relativePaths, succeeded bool) {
	seen := map[string]bool{}
	for _, message := range withoutEchoes(messages) {
		message = relative.text(message)
		if seen[message] || r.Found && strings.HasSuffix(message, ": "+skippedForDependency) {
			continue
		}
		seen[message] = true
		text, isWarning := strings.CutPrefix(message, warningLabel)
		// An error that fails nothing, such as a fact's, would be seen nowhere else.
		if isWarning || succeeded {
			r.Warnings = append(r.Warnings, text)
		} else {
			r.Errors = append(r.Errors, text)
		}
	}
}

// Cause is why the run failed, in Puppet's words.
func (r Report) Cause() string {
	var lines []string
	for _, text := range r.Errors[:min(len(r.Errors), maxErrors)] {
		// The indent keeps a title or a command's output from starting a line of the console.
		lines = append(lines, strings.ReplaceAll(text, "\n", "\n  "))
	}
	if cut := len(r.Errors) - maxErrors; cut > 0 {
		lines = append(lines, fmt.Sprintf("... and %d more, in stderr", cut))
	}
	return strings.Join(lines, "\n")
}
