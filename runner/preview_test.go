package runner_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

func TestPreviewReportsAChangeThatItDoesNotMake(t *testing.T) {
	path := filepath.Join(t.TempDir(), "banner")
	options := project(t, heading+"  tasks:\n    - {name: banner, copy: {content: \"hello\\n\", dest: "+path+"}}\n")
	options.Limit, options.FailOnChange = "a", true
	report, err := runner.Preview(t.Context(), options)
	require.ErrorIs(t, err, runner.ErrChangeForeseen)
	assert.NoFileExists(t, path)
	assert.Equal(t, 6, report.ExitCode)
	assert.Equal(t, runner.PreviewCounts{Add: 1}, report.Summary.PreviewCounts)
	require.Len(t, report.Tasks, 1)
	task := report.Tasks[0]
	assert.Equal(t, runner.Changed, task.Status)
	assert.Equal(t, runner.Certain, task.Certainty)
	assert.Contains(t, strings.Join(task.Diffs, ""), "\n+hello\n")
}

func TestAnInterruptedPreviewReportsWhatItHas(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var output strings.Builder
	options := project(t, heading+"  tasks:\n    - debug: {msg: first}\n    - {command: sleep 600, check_mode: false}\n")
	options.Limit, options.Output = "a", &output
	options.OnEvent = func(e runner.Event) {
		if started, ok := e.(runner.TaskStarted); ok && started.Task.Action == "command" {
			cancel()
		}
	}
	report, err := runner.Preview(ctx, options)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 99, report.ExitCode)
	require.Len(t, report.Tasks, 1)
	assert.Equal(t, "first", report.Tasks[0].Message)
	assert.Contains(t, output.String(), "The preview is incomplete: it was interrupted")
}
