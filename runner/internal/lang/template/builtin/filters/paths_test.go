package filters

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestFileGlobSpellsPathsAsPythonDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("top/sub/folder.c", 0o700))
	for _, name := range []string{"b.c", "a.c", ".h.c"} {
		require.NoError(t, os.WriteFile("top/sub/"+name, nil, 0o600))
	}
	for pattern, want := range map[string][]string{
		"top/s*/*.c":    {"top/sub/a.c", "top/sub/b.c"},
		"*/*/.h.c":      {"top/sub/.h.c"},
		"top//sub//a*":  {"top//sub/a.c"},
		"t*//sub//a.c":  {"top/sub/a.c"},
		"top//sub//a.c": {"top//sub//a.c"},
		"top/sub/a*/":   nil,
	} {
		assert.Equal(t, value.Repr(value.Strings(want)), value.Repr(fileGlob(pattern)), pattern)
	}
}
