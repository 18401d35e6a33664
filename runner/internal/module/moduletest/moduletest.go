// Package moduletest runs modules on temporary folders, for tests.
package moduletest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/wire"
)

// Args are a module's arguments, as ordinary Go data.
type Args map[string]any

// Request returns the request that runs a module with args.
func Request(name string, args Args) wire.Request {
	converted, _ := value.From(args).(*value.Map)
	return wire.Request{Module: name, Args: converted}
}

// Send runs a request, which must not fail.
func Send(t testing.TB, request wire.Request) *value.Map {
	t.Helper()
	return succeeded(t, module.Run(t.Context(), request, wire.Peer{}))
}

func succeeded(t testing.TB, result *value.Map) *value.Map {
	t.Helper()
	require.NotEqual(t, true, result.At("failed"), "the task failed: %s", value.Repr(result))
	return result
}

// Run runs a module, which must not fail.
func Run(t testing.TB, name string, args Args) *value.Map {
	t.Helper()
	return Send(t, Request(name, args))
}

// Fails runs a module, which must fail with a message that holds text.
func Fails(t testing.TB, name string, args Args, text string) *value.Map {
	t.Helper()
	result := module.Run(t.Context(), Request(name, args), wire.Peer{})
	require.Equal(t, true, result.At("failed"), "the task did not fail: %s", value.Repr(result))
	require.Contains(t, result.At("msg"), text)
	return result
}

// Together calls run for each number below count, all at once, and returns how many changed something. None may fail.
func Together(t testing.TB, count int, run func(number int) *value.Map) (changed int) {
	t.Helper()
	results := make([]*value.Map, count)
	var all sync.WaitGroup
	for number := range count {
		all.Go(func() { results[number] = run(number) })
	}
	all.Wait()
	for _, result := range results {
		if succeeded(t, result).At("changed") == true {
			changed++
		}
	}
	return changed
}

// RunTogether is Together for a module with each number's arguments.
func RunTogether(t testing.TB, count int, name string, args func(number int) Args) (changed int) {
	t.Helper()
	return Together(t, count, func(number int) *value.Map { return module.Run(t.Context(), Request(name, args(number)), wire.Peer{}) })
}

// Converges holds a module to the rule for all that change state: check mode reports a change and makes none under
// root, the first run makes it, and neither mode finds anything to do afterwards. It returns the first run's result.
func Converges(t testing.TB, root, name string, args Args) *value.Map {
	t.Helper()
	return ConvergesWith(t, root, func(check bool) *value.Map {
		request := Request(name, args)
		request.Check, request.Diff = check, true
		return module.Run(t.Context(), request, wire.Peer{})
	})
}

// ConvergesWith is Converges for a task that needs more than arguments: an environment, a peer or an action.
func ConvergesWith(t testing.TB, root string, run func(check bool) *value.Map) *value.Map {
	t.Helper()
	step := func(what string, check, wantChanged bool) *value.Map {
		t.Helper()
		before := Snapshot(t, root)
		result := succeeded(t, run(check))
		require.Equal(t, wantChanged, result.At("changed"), "changed, in %s: %s", what, value.Repr(result))
		if check || !wantChanged {
			require.Equal(t, before, Snapshot(t, root), "%s changed files", what)
		}
		return result
	}
	step("check mode", true, true)
	first := step("the first run", false, true)
	step("check mode after the first run", true, false)
	step("the second run", false, false)
	return first
}

// Snapshot describes everything under root by its relative path: "644 content", "755/" or "-> target".
func Snapshot(t testing.TB, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root {
			found[strings.TrimPrefix(path, root+"/")], err = describe(path, entry)
		}
		return err
	}))
	return found
}

func describe(path string, entry fs.DirEntry) (string, error) {
	info, err := entry.Info()
	if err != nil {
		return "", err
	}
	perm := fmt.Sprintf("%o", info.Mode().Perm())
	switch {
	case info.IsDir():
		return perm + "/", nil
	case info.Mode().IsRegular():
		content, err := os.ReadFile(path)
		return perm + " " + string(content), err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return "-> " + target, err
	}
	return info.Mode().String(), nil
}

// Tree makes a temporary folder that holds the given files, with modes 644 and 755.
// A name that ends in a slash is a folder, and content "-> target" makes a link.
func Tree(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name, content := range files {
		path := root + "/" + name
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, path))
		} else if !strings.HasSuffix(name, "/") {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return root
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
