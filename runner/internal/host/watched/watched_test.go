package watched

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

func newFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("text"), 0o600))
	return path
}

// The methods are found by reflection, so a new one is tested too.
func TestEveryPrimitiveThatWritesIsRefused(t *testing.T) {
	reads := map[string]bool{"Xattr": true, "XattrNames": true, "Flags": true}
	for _, kind := range []reflect.Type{reflect.TypeFor[host.Writer](), reflect.TypeFor[host.Attributes]()} {
		for method := range kind.Methods() {
			path, watch := newFile(t), Refusing(host.Real())
			before, err := os.Stat(path)
			require.NoError(t, err)
			var args []reflect.Value
			for in := range method.Type.Ins() {
				args = append(args, reflect.Zero(in))
			}
			args[0] = reflect.ValueOf(path)
			reflect.ValueOf(watch.Host.FS.Files).MethodByName(method.Name).Call(args)
			assert.Equal(t, reads[method.Name], watch.OnlyRead(), method.Name)
			after, err := os.Stat(path)
			require.NoError(t, err, method.Name)
			assert.Equal(t, before, after, method.Name)
		}
	}
}

func TestWhatStraysFromReading(t *testing.T) {
	type outcome struct{ allowedOnlyRead, refusingOnlyRead bool }
	touch := func(path string) host.Command { return host.Command{Argv: []string{"touch", path + ".new"}} }
	for name, c := range map[string]struct {
		do func(c *host.Call, path string) error
		outcome
	}{
		"reading":   {func(c *host.Call, path string) error { _, err := c.FS.ReadFile(path); return err }, outcome{true, true}},
		"writing":   {func(c *host.Call, path string) error { return c.FS.WriteFile(path+".new", nil, 0o600) }, outcome{false, false}},
		"a program": {func(c *host.Call, path string) error { _, err := c.Must(touch(path)); return err }, outcome{false, false}},
		"a question": {func(c *host.Call, _ string) error {
			_, err := c.Must(host.Command{Argv: []string{"true"}}.Asking())
			return err
		}, outcome{true, true}},
		"a device": {func(c *host.Call, _ string) error { _, err := c.FS.ReadFile(os.DevNull); return err }, outcome{true, false}},
		"a large file": {func(c *host.Call, path string) error {
			require.NoError(t, os.Truncate(path, maxProbedSize+1))
			_, err := fsutil.Checksum(c.FS, path, "sha1")
			return err
		}, outcome{true, false}},
	} {
		allowing := Allowing(host.Real())
		require.NoError(t, c.do(host.NewCall(t.Context(), allowing.Host), newFile(t)), name)
		refusing, path := Refusing(host.Real()), newFile(t)
		err := c.do(host.NewCall(t.Context(), refusing.Host), path)
		assert.Equal(t, c.outcome, outcome{allowing.OnlyRead(), refusing.OnlyRead()}, name)
		assert.Equal(t, c.refusingOnlyRead, err == nil, name)
		assert.NoFileExists(t, path+".new", name)
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	path, watch := filepath.Join(t.TempDir(), "pipe"), Refusing(host.Real())
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	_, err := watch.Host.FS.ReadFile(path) // it would wait for a writer
	require.Error(t, err)
	assert.False(t, watch.OnlyRead())
}

func TestAProbeLeavesTheTimeOfLastAccess(t *testing.T) {
	if noAccessTime == 0 {
		t.Skip("only Linux can")
	}
	path, old := newFile(t), time.Unix(1e9, 0)
	folder, files := filepath.Dir(path), Refusing(host.Real()).Host.FS
	for _, name := range []string{path, folder} {
		require.NoError(t, os.Chtimes(name, old, old))
	}
	content, err := files.ReadFile(path)
	require.NoError(t, err)
	entries, err := files.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.Equal(t, []any{"text", "file", fs.FileMode(0)}, []any{string(content), entries[0].Name(), entries[0].Type()})
	for _, name := range []string{path, folder} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		accessed, _ := fsutil.Times(info)
		assert.True(t, accessed.Equal(old), name)
	}
}
