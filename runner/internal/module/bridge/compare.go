package bridge

import (
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// sameRelease reports whether two releases have the same code, data and settings. Their stamps do not count.
func sameRelease(fsys host.FS, stage, current string) (bool, error) {
	if !fsys.IsDir(current) {
		return false, nil
	}
	staged, err := listRelease(fsys, stage)
	if err != nil {
		return false, err
	}
	held, err := listRelease(fsys, current)
	return maps.EqualFunc(staged, held, func(a, b listed) bool { return sameEntry(fsys, a, b) }), err
}

type listed struct {
	path string
	fs.FileInfo
}

func listRelease(fsys host.FS, release string) (map[string]listed, error) {
	found := map[string]listed{}
	err := fsys.WalkDir(release, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == filepath.Join(release, stampName) {
			return err
		}
		info, err := entry.Info()
		found[path[len(release):]] = listed{path, info}
		return err
	})
	return found, err
}

func sameEntry(fsys host.FS, a, b listed) bool {
	switch {
	case a.Mode() != b.Mode():
		return false
	case a.IsDir() || host.SameFile(a.FileInfo, b.FileInfo):
		return true
	case fsutil.IsLink(a):
		first, _ := fsys.Readlink(a.path)
		second, err := fsys.Readlink(b.path)
		return err == nil && first == second
	case a.Size() != b.Size():
		return false
	}
	first, _ := fsys.ReadFile(a.path)
	second, err := fsys.ReadFile(b.path)
	return err == nil && bytes.Equal(first, second)
}
