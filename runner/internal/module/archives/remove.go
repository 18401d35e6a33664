package archives

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// removeSources removes what was packed, and those of the folders around it that are then empty.
// A file that changed after it was listed stays, since the archive may lack what was added.
func (k *packer) removeSources(tops []string, dest, backup string) (removed bool, err error) {
	folders := slices.Clone(tops)
	var files []packedFile
	for _, file := range k.files {
		if file.info.IsDir() {
			folders = append(folders, file.path)
		} else {
			files = append(files, file)
		}
	}
	if k.call.Check {
		isEmpty := func(path string) bool { return isEmptyFolder(k.call.FS, path) }
		return len(files) > 0 || slices.ContainsFunc(folders, isEmpty), nil
	}
	if backup != "" {
		err = flush(k.call, backup)
	}
	if err := cmp.Or(err, flush(k.call, k.call.FS.Follow(dest))); err != nil {
		return false, err
	}
	var changed []string
	for _, file := range files {
		if !file.isAsPacked(k.call.FS) {
			changed = append(changed, file.path)
		} else if err := k.call.FS.Remove(file.path); err != nil && !fsutil.Missing(err) {
			return removed, err
		} else {
			removed = true
		}
	}
	slices.Sort(folders)
	for _, path := range slices.Backward(folders) {
		err := k.call.FS.Rmdir(path)
		if err != nil && !fsutil.Missing(err) && !errors.Is(err, fs.ErrExist) {
			return removed, fmt.Errorf("cannot remove %s: %w", path, err)
		}
		removed = removed || err == nil
	}
	if changed != nil {
		return removed, fmt.Errorf("these changed while they were packed, and are not removed: %s", strings.Join(changed, ", "))
	}
	return removed, nil
}

// isAsPacked does not go by the change time, which the removal of another hard link moves.
func (f packedFile) isAsPacked(fsys host.FS) bool {
	stat := fsys.Stat // a link to a file may have been packed as that file
	if fsutil.IsLink(f.info) {
		stat = fsys.Lstat
	}
	now, err := stat(f.path)
	if err != nil {
		return fsutil.Missing(err)
	}
	return host.SameFile(f.info, now) && now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime())
}

func isEmptyFolder(fsys host.FS, path string) bool {
	info, _ := fsys.Lstat(path)
	entries, err := fsys.ReadDir(path)
	return err == nil && len(entries) == 0 && !fsutil.IsLink(info)
}

// flush puts the archive and its name on the disk, so that a crash cannot take both it and its sources.
func flush(c *host.Call, archive string) error {
	if c.Previewing() {
		return nil
	}
	for _, path := range []string{archive, pypath.Dir(archive)} {
		file, err := c.FS.Open(path)
		if errors.Is(err, fs.ErrPermission) {
			host.SyncAll() // a drop box, or a mode that forbids reading
			return nil
		} else if err != nil {
			return err
		}
		// Some file systems cannot do it for a folder.
		if err := cmp.Or(file.Sync(), file.Close()); err != nil && path == archive {
			return err
		}
	}
	return nil
}
