package filestamp

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCacheSeesAChangeThatKeepsSizeAndTime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var cache Cache[string]
	parses := 0
	get := func() (string, error) {
		return cache.Get(path, func(text string, _ Stamp) string {
			parses++
			return text
		})
	}
	for _, text := range []string{"one", "two", "six"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		require.NoError(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
		for range 2 {
			got, err := get()
			require.NoError(t, err)
			assert.Equal(t, text, got)
		}
	}
	assert.Equal(t, 3, parses)

	require.NoError(t, os.Remove(path))
	_, err := get()
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.False(t, Of(path).Exists())
}
