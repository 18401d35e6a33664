package runner_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

func TestAdHoc(t *testing.T) {
	var output strings.Builder
	summary, err := runner.Run(t.Context(), runner.Options{
		AdHoc:     &runner.AdHoc{Hosts: "b", Module: "debug", Args: "msg={{ word }}", OneLine: true},
		Inventory: []string{"a,b"}, Connection: "local", Output: &output,
		ExtraVars: map[string]any{"word": "data"}, ExtraVarsText: []string{"word=text"},
	})
	require.NoError(t, err)
	assert.Equal(t, []runner.HostSummary{{Host: "b", OK: 1}}, summary.Hosts)
	assert.Regexp(t, `^b \| SUCCESS => \{.*"msg": "text".*\}\n$`, output.String())
}

func TestRole(t *testing.T) {
	t.Setenv("ANSIBLE_GATHERING", "explicit")
	dir := t.TempDir()
	tasks := filepath.Join(dir, "roles", "web", "tasks")
	require.NoError(t, os.MkdirAll(tasks, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(tasks, "other.yml"), []byte("- {name: greet, debug: }\n"), 0o600))
	list, _, err := steps(t, runner.Options{
		Role:        &runner.Role{Name: "web", Hosts: "a", TasksFrom: "other"},
		PlaybookDir: dir, Inventory: []string{"a,b"}, Connection: "local",
	}, "")
	require.NoError(t, err)
	assert.Equal(t, "a:greet", list)
}

func TestExitCodes(t *testing.T) {
	for playbook, want := range map[string]int{
		heading + "  tasks: [{debug: }]\n": 0,
		heading + "  tasks: [{fail: }]\n":  2,
		"- hosts: [":                       4,
	} {
		summary, _ := runner.Run(t.Context(), project(t, playbook))
		assert.Equal(t, want, summary.ExitCode, playbook)
	}
}

func TestWithoutATerminalNothingIsAskedAndTheErrorIsNotPrinted(t *testing.T) {
	t.Setenv("ANSIBLE_ASK_PASS", "true")
	var output strings.Builder
	options := project(t, "- hosts: [")
	options.Output = &output
	_, err := runner.Run(t.Context(), options)
	require.ErrorContains(t, err, "site.yml:")
	assert.Empty(t, output.String())
}
