//go:build linux

package files

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/treetest"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

var filterFiles = []string{
	"- *.log\n", "- /a\n+ b\n- lib/\n", "P c.txt\r\n# kept\r\n", "H .hidden\n", "-p a\n", "+ */\n- [a-c]*\n", "- /lib/**\nR *.log", "-! */\n",
}

// seededTrees fills root with src, and with dest and earlier, which are unrelated to it or have drifted from it.
// It returns the names in src.
func seededTrees(t *testing.T, root string, seed uint64) (names []string) {
	random := rand.New(rand.NewPCG(seed, 1))
	for _, tree := range []string{"src", "dest", "earlier"} {
		treetest.Generate(t, root+"/"+tree, oneOf(random, seed, seed, seed, seed+1e6))
		paths := pathsIn(t, root+"/"+tree)
		for range random.IntN(10) {
			drift(t, random, oneOf(random, paths...))
		}
	}
	for _, path := range pathsIn(t, root+"/src") {
		names = append(names, strings.TrimPrefix(path, root+"/src/"))
	}
	for name, text := range map[string]string{
		"outside":  "beside the trees",
		"patterns": "# a comment\n*.log\r\n; another\n+ lib/a\n/b\nwith space",
		"rules":    oneOf(random, filterFiles...),
		"list":     oneOf(random, names...) + "\n" + oneOf(random, names...) + "\n/" + oneOf(random, names...) + "\n",
	} {
		require.NoError(t, os.WriteFile(root+"/"+name, []byte(text), 0o644))
	}
	for _, path := range pathsIn(t, root) {
		info, err := os.Lstat(path)
		require.NoError(t, err)
		if time.Since(info.ModTime()) < 24*time.Hour {
			require.NoError(t, host.Real().FS.SetModTime(path, time.Unix(1_550_000_000+random.Int64N(3), 0)))
		}
	}
	return names
}

func pathsIn(t *testing.T, root string) (paths []string) {
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if path != root {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// drift makes one change at path or beside it. An earlier change may have made it impossible, which does no harm.
func drift(t *testing.T, random *rand.Rand, path string) {
	beside := filepath.Dir(path) + "/"
	info, err := os.Lstat(path)
	if err != nil || host.Real().FS.RealPath(beside)+"/" != beside {
		return
	}
	switch change := random.IntN(12); {
	case change == 0:
		require.NoError(t, os.RemoveAll(path))
	case change == 1:
		_ = os.Rename(path, beside+oneOf(random, "a", "b", "moved", "d.log"))
	case change == 2 && !strings.Contains(beside, "["): // rsync takes the folder's name for a part of the pattern
		_ = os.WriteFile(beside+".rsync-filter", []byte(oneOf(random, filterFiles...)), 0o644)
	case change == 3:
		_ = os.Symlink(oneOf(random, "../outside", "/nonexistent", "a", "lib/../b"), beside+oneOf(random, "link", "lib"))
	case change == 4:
		_ = syscall.Mkfifo(beside+"pipe", 0o640)
	case change == 5:
		_ = os.Mkdir(beside+oneOf(random, "a", "empty", "two\nlines"), 0o750)
	case change == 6:
		require.NoError(t, host.Real().FS.SetModTime(path, info.ModTime().Add(oneOf(random, -time.Hour, time.Second, time.Hour))))
	case change == 7 && os.Geteuid() == 0:
		require.NoError(t, os.Lchown(path, oneOf(random, 0, 1, 77), oneOf(random, 0, 2)))
	case change == 8 && !fsutil.IsLink(info):
		require.NoError(t, os.Chmod(path, oneOf[fs.FileMode](random, 0o700, 0o751, 0o775)))
	case change == 9 && info.IsDir():
		_ = os.Rename(path, beside+"real")
		_ = os.Symlink("real", path)
	case info.Mode().IsRegular():
		require.NoError(t, os.Remove(path))
		require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("z", int(info.Size())+random.IntN(2))), 0o644))
		require.NoError(t, host.Real().FS.SetModTime(path, info.ModTime().Add(oneOf(random, 0, time.Hour))))
	}
}
