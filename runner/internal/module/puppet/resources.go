package puppet

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// maxOutputLines bounds what a failed command printed, in its resource's cause. All of it is in stdout.
const maxOutputLines = 10

// What only the log tells of a resource.
const (
	skippedForDependency = "Skipping because of failed dependencies"
	wouldRefresh         = "Would have triggered 'refresh'"
)

// logsBySource holds the log by who spoke: a resource's path, that of one of its properties, or its provider.
type logsBySource map[string][]logEntry

// resources lists those that were not in order.
func (d *document) resources() []Resource {
	logs := logsBySource{}
	for _, entry := range d.Logs {
		logs[entry.Source] = append(logs[entry.Source], entry)
	}
	folders := map[string]*status{}
	for i, s := range d.Statuses {
		if s.File != "" && (s.Type == "File" || s.Type == "Tidy") {
			folders[path.Clean(s.Title)] = &d.Statuses[i]
		}
	}
	var found []Resource
	for _, s := range d.Statuses {
		r := s.describe(logs)
		if r.Status == "" {
			continue
		}
		declared := s.declaration(folders)
		r.File, r.Line = declared.File, declared.Line
		found = append(found, r)
	}
	return found
}

// declaration is the resource itself or, for a file that `recurse`, `purge` or `tidy` came upon, its folder's.
func (s *status) declaration(folders map[string]*status) *status {
	if s.File != "" || s.Type != "File" {
		return s
	}
	for name := s.Title; name != path.Dir(name); name = path.Dir(name) {
		if folder := folders[path.Dir(name)]; folder != nil {
			return folder
		}
	}
	return s
}

func (s *status) path() string { return "/" + strings.Join(s.Containers, "/") }

// describe gives a resource that was in order no status.
func (s *status) describe(logs logsBySource) Resource {
	r := Resource{Name: s.Resource, Diff: s.diff(logs)}
	var causes []string
	pending := false
	for _, e := range s.Events {
		pending = pending || e.Status == "noop"
		if e.Status == "failure" {
			causes = append(causes, e.cause())
		}
		if e.Property != "" || e.Name == "refresh" {
			r.Changes = append(r.Changes, e.change())
		}
	}
	own := logs[s.path()]
	if message, ok := said(own, wouldRefresh); ok {
		pending = true
		r.Changes = append(r.Changes, Change{Property: "refresh", Message: message})
	}
	_, blocked := said(own, skippedForDependency)
	switch {
	case s.Failed || s.FailedToRestart:
		r.Status, r.Cause = statusFailed, s.cause(causes, logs)
	case s.Changed:
		r.Status = statusChanged
	case pending:
		r.Status = statusPending
	case s.Skipped && blocked: // tags and schedules skip resources too
		r.Status = statusSkipped
	}
	return r
}

func said(entries []logEntry, start string) (message string, ok bool) {
	for _, entry := range entries {
		if strings.HasPrefix(entry.Message, start) {
			return entry.Message, true
		}
	}
	return "", false
}

// cause adds the end of what an exec printed to the failures of its events, since those give only the status.
func (s *status) cause(failures []string, logs logsBySource) string {
	if len(failures) == 0 {
		for _, entry := range logs[s.path()] {
			if entry.isError() || entry.Level == "warning" {
				failures = append(failures, entry.Message)
			}
		}
	}
	var output []string
	for _, entry := range logs[s.path()+"/returns"] {
		isEvent := slices.ContainsFunc(s.Events, func(e resourceEvent) bool { return e.Message == entry.Message })
		if !isEvent {
			output = append(output, entry.Message)
		}
	}
	if cut := len(output) - maxOutputLines; cut > 0 {
		failures = append(failures, fmt.Sprintf("... %d earlier lines of output", cut))
		output = output[cut:]
	}
	return strings.TrimSpace(strings.Join(append(failures, output...), "\n"))
}

// diff finds what Puppet logged under show_diff. It logs none for `show_diff => false`, and a mere note for Sensitive content.
func (s *status) diff(logs logsBySource) string {
	var diff strings.Builder
	for _, source := range []string{s.path() + "/content", s.path() + "/source", s.Resource + "(provider=" + s.Provider + ")"} {
		for _, entry := range logs[source] {
			if text, ok := strings.CutPrefix(entry.Message, "\n"); ok && text != "" {
				diff.WriteString(withPlainHeader(text))
			}
		}
	}
	return diff.String()
}

// withPlainHeader drops the times and the temporary file's name, so that the same change reads the same on every host.
func withPlainHeader(diff string) string {
	if strings.HasPrefix(diff, "Binary files ") {
		return "Binary files differ\n"
	}
	diff = strings.TrimSuffix(diff, "\n") + "\n"
	lines := strings.SplitN(diff, "\n", 3)
	if len(lines) < 3 || !strings.HasPrefix(lines[0], "--- ") || !strings.HasPrefix(lines[1], "+++ ") {
		return diff
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(lines[0], "--- "), "\t")
	return "--- before: " + name + "\n+++ after: " + name + "\n" + lines[2]
}
