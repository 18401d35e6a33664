// Package machinetest runs modules on a make-believe system: a folder whose programs are shell scripts.
package machinetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

// Args are a module's arguments.
type Args = moduletest.Args

// Files maps paths, without the leading slash, to content. One under bin/ or etc/init.d/ is the body of
// a shell script, which runs in the system's root.
type Files = map[string]string

// System is a make-believe system.
type System struct {
	Root string
	// Host is what the modules run on. A test may replace its parts.
	host.Host
	t   *testing.T
	log string
}

// New makes a system that holds the given files.
func New(t *testing.T, files Files) *System {
	t.Helper()
	s := &System{t: t, Root: moduletest.Tree(t, files), log: filepath.Join(t.TempDir(), "calls")}
	s.Host = rootedAt(s.Root)
	for name, body := range files {
		if strings.HasPrefix(name, "bin/") || strings.HasPrefix(name, "etc/init.d/") {
			s.Program(name, body)
		}
	}
	return s
}

// Program adds or replaces a script.
func (s *System) Program(name, body string) {
	s.Write(name, "#!/bin/sh\ncd '"+s.Root+"'\necho \"${0##*/} $*\" >>'"+s.log+"'\n"+body+"\n")
	require.NoError(s.t, os.Chmod(filepath.Join(s.Root, name), 0o755))
}

// Write adds or replaces a file.
func (s *System) Write(name, content string) {
	path := filepath.Join(s.Root, name)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s.t, os.WriteFile(path, []byte(content), 0o644))
}

// Read returns a file's content.
func (s *System) Read(name string) string { return moduletest.Read(s.t, filepath.Join(s.Root, name)) }

// Calls returns the command lines that have run since it was last called.
func (s *System) Calls() []string {
	text, _ := os.ReadFile(s.log)
	_ = os.Remove(s.log)
	return machine.Lines(strings.ReplaceAll(string(text), s.Root, ""))
}

func (s *System) send(name string, args Args, check bool) *value.Map {
	request := moduletest.Request(name, args)
	request.Check, request.Diff = check, true
	return module.RunOn(s.t.Context(), s.Host, request, wire.Peer{})
}

func (s *System) expect(result *value.Map, changed bool) *value.Map {
	s.t.Helper()
	require.NotEqual(s.t, true, result.At("failed"), "the task failed: %s", value.Repr(result))
	require.Equal(s.t, changed, result.At("changed"), "changed, in %s", value.Repr(result))
	return result
}

// OK runs a task that must change nothing.
func (s *System) OK(name string, args Args) *value.Map {
	s.t.Helper()
	return s.expect(s.send(name, args, false), false)
}

// Changes runs a task that must report a change.
func (s *System) Changes(name string, args Args) *value.Map {
	s.t.Helper()
	return s.expect(s.send(name, args, false), true)
}

// Fails runs a task that must fail with a message that holds text.
func (s *System) Fails(name string, args Args, text string) *value.Map {
	s.t.Helper()
	result := s.send(name, args, false)
	require.Equal(s.t, true, result.At("failed"), "the task did not fail: %s", value.Repr(result))
	require.Contains(s.t, result.At("msg"), text)
	return result
}

// Converges is moduletest.Converges on this system.
func (s *System) Converges(name string, args Args) *value.Map {
	s.t.Helper()
	return moduletest.ConvergesWith(s.t, s.Root, func(check bool) *value.Map { return s.send(name, args, check) })
}

// Together is moduletest.RunTogether on this system.
func (s *System) Together(count int, name string, args func(number int) Args) (changed int) {
	s.t.Helper()
	return moduletest.Together(s.t, count, func(number int) *value.Map { return s.send(name, args(number), false) })
}
