package moddoc

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/protocol/modspec"
)

func TestEveryModuleThatChangesStateIsInTheConvergenceCase(t *testing.T) {
	const path = "../../../../e2e/testdata/modules/every-module-converges.txtar"
	// These act each time that they run. puppet converges only if its manifest does, and has cases of its own.
	exempt := []string{"async_status", "puppet", "puppet_apply", "puppet_deploy", "raw", "reboot", "tempfile", "uri"}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, spec := range modspec.All() {
		if !spec.Has(modspec.ReadsOnly|modspec.Waits|modspec.NoConnection) && !slices.Contains(exempt, spec.Name) {
			assert.True(t, strings.Contains(string(text), "  - "+spec.Name+": "), "%s has no task in %s", spec.Name, path)
		}
	}
}
