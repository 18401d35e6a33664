package puppet

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/host"
)

func sample(t *testing.T) []byte {
	text, err := os.ReadFile("testdata/report.yaml")
	require.NoError(t, err)
	return text
}

func reportOf(t *testing.T, text string, out host.Output) Report {
	scratch := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(scratch, reportFile), []byte(text), 0o600))
	return readReport(host.Real().FS, scratch, "/stage", out)
}

func TestResourcesOfARealReport(t *testing.T) {
	report := reportOf(t, string(sample(t)), host.Output{RC: FailedAndChanged})
	assert.Equal(t, Counts{Changed: 13, Pending: 2, Failed: 6, Skipped: 2}, report.Counts)
	assert.Empty(t, report.Warnings, "skipped resources are no warnings")
	byName, summaries := map[string]Resource{}, map[string]string{}
	for _, r := range report.Resources {
		summary := fmt.Sprintf("%s %s:%d", r.Status, r.File, r.Line)
		for _, c := range r.Changes {
			summary += fmt.Sprintf(" %s %.12s>%.12s", c.Property, c.Old, c.New)
		}
		byName[r.Name], summaries[r.Name] = r, summary
	}
	for name, want := range map[string]string{
		"File[/etc/p1]":       "changed manifests/site.pp:3 content {sha256}01d0>{sha256}0cd3 owner root>deploy mode 0644>0600",
		"File[/etc/p3]":       "changed manifests/site.pp:5 content [redacted]>[redacted]",
		"File[/etc/p4]":       "changed manifests/site.pp:6 ensure absent>file",
		"Exec[restart]":       "changed manifests/site.pp:6 refresh >",
		"Exec[bad restart]":   "failed manifests/site.pp:7",
		"File[/etc/p5]":       "skipped manifests/site.pp:8",
		"File[/etc/pd/stray]": "changed manifests/site.pp:11 ensure file>absent",
		"Exec[noop restart]":  "pending manifests/site.pp:12 refresh >",
		"File[/etc/pt/t]":     "changed manifests/site.pp:21 ensure file>absent",
	} {
		assert.Equal(t, want, summaries[name], name)
	}
	assert.Equal(t, "--- before: /etc/p1\n+++ after: /etc/p1\n@@ -1 +1,2 @@\n-old\n+new line\n+-- x\n", byName["File[/etc/p1]"].Diff)
	assert.Equal(t, "Binary files differ\n", byName["File[/etc/bin]"].Diff)
	assert.Empty(t, byName["File[/etc/p2]"].Diff+byName["File[/etc/p3]"].Diff)
	assert.Equal(t, `'/bin/sh -c "echo out1; echo out2; exit 3"' returned 3 instead of one of [0]`+"\nout1\nout2", byName["Exec[boom]"].Cause)
	assert.Regexp(t, `/nope/x20\d{6}-\d+-\w+\.lock does not exist .*\(file: manifests/site.pp, line: 13\)`, byName["File[/nope/x]"].Cause)
	assert.Len(t, report.Errors, 7, "each once, under its resource")
}

func TestPiecesReadAsTheWhole(t *testing.T) {
	text := sample(t)
	whole, err := decodeWhole(host.Real().FS, "testdata/report.yaml")
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		doc, err := decodeInPieces(bytes.NewReader(text), rapid.IntRange(100, 5000).Draw(t, "size"))
		require.NoError(t, err)
		assert.Equal(t, whole, doc)
	})
}

func TestOtherSpellingsOfAReport(t *testing.T) {
	for _, text := range []string{
		`{"report_format":12,"noop":true,"resource_statuses":{"File[/a]":{"resource":"File[/a]","changed":true}}}`,
		"report_format: 12\nnoop: true\nresource_statuses:\n  a:\n    resource: !binary |-\n      RmlsZVsvYV0=\n    changed: true\n",
	} {
		report := reportOf(t, text, host.Output{})
		assert.True(t, report.Noop)
		assert.Equal(t, []Resource{{Name: "File[/a]", Status: statusChanged}}, report.Resources)
	}
}

func TestAnUnreadableReportIsSaidToBe(t *testing.T) {
	for _, text := range []string{"", "logs: [", "report_format: 99\nlogs: hidden\n"} {
		report := reportOf(t, text, host.Output{})
		assert.False(t, report.Found)
		require.Len(t, report.Warnings, 1)
		assert.NotContains(t, report.Warnings[0], "hidden")
	}
}

func TestValuesAreThoseOfTheMessage(t *testing.T) {
	for message, want := range map[string][2]string{
		`value changed 'a to b' to 'it\'s' (corrective)`:                                     {"a to b", `it\'s`},
		"value changed [redacted sensitive information] to [redacted sensitive information]": {"[redacted sensitive information]", "[redacted sensitive information]"},
		"current_value 1, should be ['a]', 'b'] (noop)":                                      {"1", "['a]', 'b']"},
		"undefined 'value' from 'x'":                                                         {"x", "absent"},
		"changed password":                                                                   {"", ""},
	} {
		change := resourceEvent{Property: "value", Previous: "hidden", Desired: "hidden", Message: message}.change()
		assert.Equal(t, want, [2]string{change.Old, change.New}, message)
	}
}

func TestWithoutAReport(t *testing.T) {
	for stderr, want := range map[string]string{
		"Warning: old\nError: no class (file: /stage/a.pp)\n":                              "Error: no class (file: a.pp)",
		"Error: one\nok: [h2]\n":                                                           "Error: one\n  ok: [h2]",
		"ruby: no such file\nfrom x\n":                                                     "ruby: no such file\n  from x",
		"Warning: old\n   (location: a)\nKilled\n":                                         "Killed",
		"no licence\nWarning: old\n":                                                       "no licence",
		"Error: Facter\nWarning: old\nx.rb:1:in `write': No space\n\tfrom y:5:in `main'\n": "Error: Facter\nx.rb:1:in `write': No space\n  \tfrom y:5:in `main'",
	} {
		assert.Equal(t, want, readReport(host.Real().FS, t.TempDir(), "/stage", host.Output{RC: DidNotRun, Stderr: stderr}).Cause())
	}
	report := readReport(host.Real().FS, t.TempDir(), "", host.Output{Stderr: "Warning: old\nWarning: old\nError: Facter: broken\n"})
	assert.Equal(t, []string{"old", "Error: Facter: broken"}, report.Warnings)
}

func TestACauseLeavesOutOnlyWholeErrors(t *testing.T) {
	stderr := "Error: long" + strings.Repeat("\nline", 99) + "\n"
	for i := range 24 {
		stderr += fmt.Sprintln("Error: number", i)
	}
	cause := readReport(host.Real().FS, t.TempDir(), "", host.Output{RC: DidNotRun, Stderr: stderr}).Cause()
	assert.Equal(t, 99, strings.Count(cause, "line"))
	assert.Contains(t, cause, "number 18\n... and 5 more")
}

func TestAGeneratedResourceHasItsGeneratorsLine(t *testing.T) {
	of := func(kind, title string, line int, tags string) status {
		name := kind + "[" + title + "]"
		return status{Resource: name, Type: kind, Title: title, Line: line, Tags: strings.Fields(tags), Containers: []string{"Main", name}, Changed: true}
	}
	doc := document{Statuses: statuses{
		of("File", "/srv", 1, "file class"),
		of("Concat_file", "/srv/a", 2, "concat_file class"), of("File", "/srv/a", 0, "file concat_file class"),
		of("Concat_file", "/srv/b", 3, "concat_file class"), of("File", "/srv/b", 0, "file concat_file class"),
		of("File", "/srv/stray", 0, "file class"),
		of("Resources", "user", 4, "resources user class"), of("Resources", "group", 5, "resources group class"),
		of("User", "bob", 0, "user bob resources class"),
		of("File", "/either", 0, "file concat_file class"),
	}}
	var lines []int
	for _, r := range doc.resources() {
		lines = append(lines, r.Line)
	}
	assert.Equal(t, []int{1, 2, 2, 3, 3, 1, 4, 5, 4, 0}, lines)
}

func TestAStoppedRunNamesItsLastResource(t *testing.T) {
	const start = "report_format: 12\ntransaction_completed: false\nresource_statuses:\n  a:\n    resource: Exec[a]\n    evaluation_time:"
	hanging := reportOf(t, start+"\n", host.Output{RC: DidNotRun})
	assert.Equal(t, Counts{Failed: 1}, hanging.Counts)
	refreshing := reportOf(t, start+" 0.1\n", host.Output{RC: DidNotRun})
	assert.Empty(t, refreshing.Resources)
	require.Len(t, refreshing.Warnings, 1)
	assert.Contains(t, refreshing.Warnings[0], "Exec[a]")
}
