package bridge

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"hoist/runner/internal/host/fsutil"
)

// sameRelease reports whether two releases have the same code, data and settings. Their stamps do not count.
func sameRelease(stage, current string) (bool, error) {
	if !fsutil.IsDir(current) {
		return false, nil
	}
	staged, err := listRelease(stage)
	if err != nil {
		return false, err
	}
	held, err := listRelease(current)
	return maps.EqualFunc(staged, held, sameEntry), err
}

type listed struct {
	path string
	fs.FileInfo
}

func listRelease(release string) (map[string]listed, error) {
	found := map[string]listed{}
	err := filepath.WalkDir(release, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == filepath.Join(release, stampName) {
			return err
		}
		info, err := entry.Info()
		found[path[len(release):]] = listed{path, info}
		return err
	})
	return found, err
}

func sameEntry(a, b listed) bool {
	switch {
	case a.Mode() != b.Mode():
		return false
	case a.IsDir() || os.SameFile(a.FileInfo, b.FileInfo):
		return true
	case fsutil.IsLink(a):
		first, _ := os.Readlink(a.path)
		second, err := os.Readlink(b.path)
		return err == nil && first == second
	case a.Size() != b.Size():
		return false
	}
	first, _ := os.ReadFile(a.path)
	second, err := os.ReadFile(b.path)
	return err == nil && bytes.Equal(first, second)
}
