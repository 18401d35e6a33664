package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

const tagged = heading + `  tags: web
  tasks:
    - {name: usual, debug: }
    - {fail: , tags: never}
`

func TestList(t *testing.T) {
	options := project(t, tagged)
	options.Limit = "b"
	books, err := runner.List(t.Context(), options)
	require.NoError(t, err)
	assert.Equal(t, []runner.ListedPlaybook{{Path: options.Playbooks[0], Plays: []runner.ListedPlay{{
		Name: "all", Patterns: []string{"all"}, Hosts: []string{"b"}, Tags: []string{"web"},
		Tasks: []runner.ListedTask{{Title: "usual", Tags: []string{"web"}}},
	}}}}, books)

	books, err = runner.ListTags(t.Context(), options)
	require.NoError(t, err)
	require.Len(t, books[0].Plays[0].Tasks, 2)
	assert.Equal(t, "fail", books[0].Plays[0].Tasks[1].Title)
}

func TestPlan(t *testing.T) {
	options := project(t, heading+"  strategy: free\n  tasks: [{name: once, debug: , run_once: true}]\n")
	plays, err := runner.Plan(t.Context(), options)
	require.NoError(t, err)
	require.Len(t, plays, 1)
	assert.Equal(t, "free", plays[0].Strategy)
	assert.Equal(t, 2, plays[0].HostCount)
	tasks := append(plays[0].PrePhase, plays[0].InPlace...)
	require.Len(t, tasks, 1)
	assert.Equal(t, "once", tasks[0].Name)
	assert.Equal(t, 5, tasks[0].Line)
}

func TestCheckReturnsFaultsAsMaskedFindings(t *testing.T) {
	options := project(t, heading+"  tasks: [{file: {path: /x, state: swordfish}}]\n")
	options.ExtraVarsText = []string{"ansible_password=swordfish"}
	report, err := runner.Check(t.Context(), options)
	require.NoError(t, err)
	require.Equal(t, 1, report.Errors)
	assert.Equal(t, options.Playbooks[0], report.Findings[0].File)
	assert.Contains(t, report.Findings[0].Message, "********")
	text, err := json.Marshal(report)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "swordfish")
}

func TestAnInspectionFailsWithAnExitCode(t *testing.T) {
	options := project(t, "- hosts: [")
	_, err := runner.Plan(t.Context(), options)
	fault, ok := errors.AsType[*runner.Error](err)
	require.True(t, ok, err)
	assert.Equal(t, 4, fault.ExitCode)
	assert.Contains(t, fault.Text, "site.yml:")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = runner.List(ctx, options)
	require.ErrorIs(t, err, context.Canceled)

	_, err = runner.Check(t.Context(), runner.Options{Role: &runner.Role{Name: "web", Hosts: "all"}})
	require.ErrorContains(t, err, "no Role or AdHoc")
}
