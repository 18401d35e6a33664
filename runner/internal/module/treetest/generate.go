//go:build linux

package treetest

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const holeSize = 256 << 10

// The names are few, so that trees from two seeds meet: one has a file where the other has a folder or a link.
var names = []string{
	"a", "b", "c.txt", "d.log", "lib", ".hidden", "with space", "-dash", "naïve", "[x]", "st*r", strings.Repeat("long", 30),
}

// Generate fills the folder root, which it makes, from a seed: folders, files, hard links, symbolic links and files
// with holes, of many modes and times, and as root of many owners. No link leads out of the tree.
func Generate(t testing.TB, root string, seed uint64) {
	t.Helper()
	require.NoError(t, os.MkdirAll(root, 0o755))
	g := generator{t: t, random: rand.New(rand.NewPCG(seed, 0)), folders: []string{root}}
	for range 10 + g.random.IntN(20) {
		g.add()
	}
	// Children come first, since a folder may become read-only.
	for _, path := range slices.Backward(g.made) {
		g.setAttrs(path)
	}
}

type generator struct {
	t                    testing.TB
	random               *rand.Rand
	folders, files, made []string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (g *generator) add() {
	path := filepath.Join(pick(g.random, g.folders...), pick(g.random, names...))
	if slices.Contains(g.made, path) {
		return
	}
	g.made = append(g.made, path)
	switch kind := g.random.IntN(10); {
	case kind < 3:
		require.NoError(g.t, os.Mkdir(path, 0o755))
		g.folders = append(g.folders, path)
	case kind == 3:
		require.NoError(g.t, os.Symlink(g.linkTarget(path), path))
	case kind == 4 && len(g.files) > 0:
		require.NoError(g.t, os.Link(pick(g.random, g.files...), path))
	default:
		g.write(path)
		g.files = append(g.files, path)
	}
}

// linkTarget names a file, a folder that does not hold the link, or nothing.
func (g *generator) linkTarget(link string) string {
	target := pick(g.random, g.made...)
	if strings.HasPrefix(link+"/", target+"/") {
		return "missing"
	}
	relative, err := filepath.Rel(filepath.Dir(link), target)
	require.NoError(g.t, err)
	return relative
}

func (g *generator) write(path string) {
	data := make([]byte, pick(g.random, 0, 1, 20, 20, 512, 5000))
	for i := range data {
		data[i] = pick(g.random, []byte("abc \n")...)
	}
	file, err := os.Create(path)
	require.NoError(g.t, err)
	holeBefore := pick[int64](g.random, 0, 0, 0, 0, 0, holeSize)
	holeAfter := pick[int64](g.random, 0, 0, 0, 0, 0, holeSize)
	_, err = file.WriteAt(data, holeBefore)
	require.NoError(g.t, err)
	require.NoError(g.t, file.Truncate(holeBefore+int64(len(data))+holeAfter))
	require.NoError(g.t, file.Close())
}

func (g *generator) setAttrs(path string) {
	info, err := os.Lstat(path)
	require.NoError(g.t, err)
	owner, group := pick(g.random, 0, 0, 1, 4321), pick(g.random, 0, 0, 2, 4321)
	folderModes := []fs.FileMode{0o755, 0o755, 0o700, 0o775 | fs.ModeSetgid, 0o777 | fs.ModeSticky}
	if os.Geteuid() == 0 {
		require.NoError(g.t, os.Lchown(path, owner, group))
		folderModes = append(folderModes, 0o555) // only root can clear it away afterwards
	}
	switch {
	case info.IsDir():
		require.NoError(g.t, os.Chmod(path, pick(g.random, folderModes...)))
	case info.Mode().IsRegular():
		require.NoError(g.t, os.Chmod(path, pick(g.random, 0o644, 0o644, 0o600, 0o444, 0o666, 0o755, 0o755|fs.ModeSetuid)))
	}
	modified := unix.Timespec{Sec: 1_500_000_000 + g.random.Int64N(100_000_000), Nsec: pick[int64](g.random, 0, 123_456_789)}
	require.NoError(g.t, unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW))
}
