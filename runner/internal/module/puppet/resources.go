package puppet

import (
	"slices"
	"strings"
)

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
	declarations := newDeclarations(d.Statuses)
	stopped := d.stoppedAt()
	var found []Resource
	for i := range d.Statuses {
		s := &d.Statuses[i]
		r := s.describe(logs)
		if s == stopped && s.Seconds == nil {
			r.Status, r.Cause = statusFailed, "Puppet was stopped while it was at this resource"
		}
		if r.Status == "" {
			continue
		}
		declared := declarations.of(s)
		r.File, r.Line = declared.File, declared.Line
		found = append(found, r)
	}
	return found
}

// stoppedAt is the last resource that a run came to which was cut short. It has no time unless Puppet had got as far as its refresh.
func (d *document) stoppedAt() *status {
	if d.Completed == nil || *d.Completed || len(d.Statuses) == 0 {
		return nil
	}
	last := &d.Statuses[len(d.Statuses)-1]
	if last.Failed || last.Skipped {
		return nil
	}
	return last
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

// cause adds what an exec printed to the failures of its events, since those give only the status.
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
