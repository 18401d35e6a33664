package roles

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRoleIsEmbeddedAndDescribed(t *testing.T) {
	onDisk, err := filepath.Glob("*/tasks")
	require.NoError(t, err)
	assert.Len(t, Names(), len(onDisk))
	for _, name := range Names() {
		assert.FileExists(t, filepath.Join(name, "README.md"))
		assert.FileExists(t, filepath.Join(name, "meta", "argument_specs.yaml"))
	}
}

func TestUnpackSurvivesRivalsAndDamage(t *testing.T) {
	shared, cache := t.TempDir(), filepath.Join(t.TempDir(), "cache")
	require.NoError(t, os.Chmod(shared, 0o777))
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			_, err := unpack([]string{shared, cache})
			assert.NoError(t, err)
		})
	}
	rivals.Wait()
	entries, err := filepath.Glob(cache + "/*")
	require.NoError(t, err)
	require.Len(t, entries, 1)

	tasks := filepath.Join(entries[0], "puppet-run", "tasks", "main.yaml")
	require.NoError(t, os.Remove(tasks))
	dir, err := unpack([]string{shared, cache})
	require.NoError(t, err)
	assert.Equal(t, entries[0], dir)
	assert.FileExists(t, tasks)
}
