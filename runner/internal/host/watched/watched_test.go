package watched

import (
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
	"hoist/runner/internal/protocol/wire"
)

func refusing(t *testing.T) *Watch { return NewProbes(t.Context(), host.Real()).Next(false) }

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
			path, watch := newFile(t), refusing(t)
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
		"a script": {func(c *host.Call, path string) error {
			require.NoError(t, host.Real().FS.WriteProgram(path+".sh", []byte("#!/bin/sh\n")))
			_, err := c.Must(host.Command{Argv: []string{path + ".sh"}}.Asking())
			return err
		}, outcome{true, false}},
		"a device": {func(c *host.Call, _ string) error { _, err := c.FS.ReadFile(os.DevNull); return err }, outcome{true, false}},
		"a large file": {func(c *host.Call, path string) error {
			require.NoError(t, os.Truncate(path, wire.MaxProbedFile+1))
			_, err := fsutil.Checksum(c.FS, path, "sha1")
			return err
		}, outcome{true, false}},
	} {
		allowing := Allowing(host.Real())
		require.NoError(t, c.do(host.NewCall(t.Context(), allowing.Host), newFile(t)), name)
		probe, path := refusing(t), newFile(t)
		err := c.do(host.NewCall(t.Context(), probe.Host), path)
		assert.Equal(t, c.outcome, outcome{allowing.OnlyRead(), probe.OnlyRead()}, name)
		assert.Equal(t, c.refusingOnlyRead, err == nil, name)
		assert.NoFileExists(t, path+".new", name)
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	path, watch := filepath.Join(t.TempDir(), "pipe"), refusing(t)
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	_, err := watch.Host.FS.ReadFile(path) // it would wait for a writer
	require.Error(t, err)
	_, err = host.NewCall(t.Context(), watch.Host).Must(host.Command{Argv: []string{"cat", path}}.Asking(path))
	require.Error(t, err)
	assert.False(t, watch.OnlyRead())
}

func TestNoProbeMovesATimeOfAccessThatOneHasReported(t *testing.T) {
	reported, other, old := newFile(t), newFile(t), time.Unix(1e9, 0)
	if system, err := host.Real().FS.Statfs(reported); err != nil || system.KeepsAccessTimes {
		t.Skip("reading moves no time here")
	}
	series := NewProbes(t.Context(), host.Real())
	for path, reports := range map[string]bool{reported: true, other: false} {
		require.NoError(t, os.Chtimes(path, old, old))
		_, err := series.Next(reports).Host.FS.Lstat(path)
		require.NoError(t, err)
		reader := series.Next(false)
		_, err = reader.Host.FS.ReadFile(path)
		assert.Equal(t, reports, err != nil)
		assert.Equal(t, !reports, reader.OnlyRead())
	}
	info, err := os.Stat(reported)
	require.NoError(t, err)
	accessed, _ := host.TimesOf(info)
	assert.True(t, accessed.Equal(old))
}
