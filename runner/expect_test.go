package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

// The file was saved in format 1, and is never written again: every later hoist must hold a run to it.
func TestASavedPreviewOfFormat1StillHoldsARun(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/saved-preview-1")))
	t.Setenv("HOIST_KEY_FILE", filepath.Join(dir, "key"))
	options := runner.Options{
		Playbooks: []string{filepath.Join(dir, "play.yml")}, Inventory: []string{"localhost,"}, Connection: "local",
		ExpectFile: filepath.Join(dir, "saved.json"),
	}
	summary, err := runner.Run(t.Context(), options)
	require.NoError(t, err)
	assert.Equal(t, []runner.HostSummary{{Host: "localhost", OK: 4, Changed: 4, Rescued: 1}}, summary.Hosts)

	options.ExtraVars = map[string]any{"word": "edited"}
	summary, err = runner.Run(t.Context(), options)
	require.ErrorIs(t, err, runner.ErrHostsFailed)
	assert.Equal(t, []runner.HostSummary{{Host: "localhost", Failed: 1}}, summary.Hosts)
	assert.Equal(t, []string{"localhost"}, summary.Unfinished)
}
