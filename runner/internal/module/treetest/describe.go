//go:build linux

// Package treetest makes and describes file trees, for tests that run a module beside the real program.
package treetest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// Entry is all that can be seen of one name in a tree.
type Entry struct {
	// Mode has the type and the permissions, as fs.FileMode prints them.
	Mode     string
	UID, GID uint32
	Modified time.Time
	// Content is a file's size and digest, a link's target, or a device's number.
	Content string
	// SameAs is the first name of the same file, if this is a further hard link to it.
	SameAs string
	// Sparse is whether holes make up at least half of a large file.
	Sparse bool
	// Xattrs include ACLs and labels.
	Xattrs map[string][]byte
}

// Tree holds entries by their relative path.
type Tree map[string]Entry

// Describe returns everything under root, without root itself.
func Describe(t testing.TB, root string) Tree {
	t.Helper()
	tree := Tree{}
	firstNames := map[uint64]string{}
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.TrimPrefix(path, root+"/")
		stat := info.Sys().(*syscall.Stat_t)
		entry := Entry{Mode: info.Mode().String(), UID: stat.Uid, GID: stat.Gid, Modified: info.ModTime().UTC()}
		entry.Content = content(t, path, info)
		entry.Sparse = info.Mode().IsRegular() && stat.Size >= holeSize && stat.Blocks*512 <= stat.Size/2
		entry.SameAs = firstNames[stat.Ino]
		if entry.SameAs == "" && !info.IsDir() {
			firstNames[stat.Ino] = name
		}
		entry.Xattrs, err = fsutil.Xattrs(host.Real().FS, path)
		tree[name] = entry
		return err
	}))
	return tree
}

func content(t testing.TB, path string, info fs.FileInfo) string {
	switch {
	case info.Mode().IsRegular():
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return fmt.Sprintf("%d bytes, %.8x", len(data), sha256.Sum256(data))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		require.NoError(t, err)
		return "-> " + target
	case info.Mode()&fs.ModeDevice != 0:
		return fmt.Sprintf("device %d", info.Sys().(*syscall.Stat_t).Rdev)
	}
	return ""
}

// WithoutTimesSince forgets the times that came from the clock, in which two runs never agree.
func (tree Tree) WithoutTimesSince(start time.Time) Tree {
	// The kernel stamps files from a coarser clock.
	start = start.Add(-time.Second)
	for name, entry := range tree {
		if entry.Modified.After(start) {
			entry.Modified = time.Time{}
			tree[name] = entry
		}
	}
	return tree
}
