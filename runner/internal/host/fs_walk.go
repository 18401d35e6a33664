package host

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"
)

// WalkDir visits root and all below it, by name. It follows no link.
func (f FS) WalkDir(root string, visit fs.WalkDirFunc) error {
	return fs.WalkDir(walked{f}, root, visit)
}

// walked gives fs.WalkDir paths as they are, and has it take a link at the root for a link.
type walked struct{ files FS }

func (w walked) Open(path string) (fs.File, error)          { return w.files.Open(path) }
func (w walked) Stat(path string) (fs.FileInfo, error)      { return w.files.Lstat(path) }
func (w walked) ReadDir(path string) ([]fs.DirEntry, error) { return w.files.ReadDir(path) }

// Glob returns the paths that match a pattern of filepath.Match, sorted. Only a bad pattern is an error.
func (f FS) Glob(pattern string) ([]string, error) {
	const wildcards = `*?[\`
	if _, err := filepath.Match(pattern, ""); err != nil {
		return nil, err
	}
	if !strings.ContainsAny(pattern, wildcards) {
		if info, _ := f.Lstat(pattern); info == nil {
			return nil, nil
		}
		return []string{pattern}, nil
	}
	folder, name := filepath.Split(pattern)
	if folder != "/" {
		folder = cmp.Or(strings.TrimSuffix(folder, "/"), ".")
	}
	if !strings.ContainsAny(folder, wildcards) {
		return f.matchesIn([]string{folder}, name)
	}
	folders, err := f.Glob(folder)
	if err != nil {
		return nil, err
	}
	return f.matchesIn(folders, name)
}

func (f FS) matchesIn(folders []string, pattern string) (paths []string, err error) {
	for _, folder := range folders {
		entries, _ := f.ReadDir(folder) // what cannot be listed matches nothing
		for _, entry := range entries {
			matches, err := filepath.Match(pattern, entry.Name())
			if err != nil {
				return paths, err
			}
			if matches {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths, nil
}
