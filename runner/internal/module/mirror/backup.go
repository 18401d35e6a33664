package mirror

import (
	"errors"
	"path"
	"path/filepath"
	"syscall"

	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// backUp keeps, for --backup, what is about to be replaced or deleted.
func (r *receiver) backUp(name string) error {
	if !r.Backup {
		return nil
	}
	target := r.pathOf(name)
	info, err := fsutil.Lstat(r.call.FS, target)
	if info == nil || info.IsDir() {
		return err
	}
	backup := target + r.Suffix
	if r.BackupDir != "" {
		folder, err := r.backupFolder(path.Dir(name))
		if err != nil {
			return err
		}
		backup = tree.Join(folder, filepath.Base(target)) + r.Suffix
	}
	if err := fsutil.HardLink(r.call.FS, target, backup); !errors.Is(err, syscall.EXDEV) || !info.Mode().IsRegular() {
		return err
	}
	old, err := r.call.FS.Open(target)
	if err != nil {
		return err
	}
	defer func() { _ = old.Close() }()
	_, err = fsutil.Write(r.call, backup, old, fsutil.WriteOptions{NewMode: fsutil.Perm(info), ModTime: info.ModTime()})
	return err
}

// backupFolder returns the folder in --backup-dir for one of the destination's. A new one is as private as the original.
func (r *receiver) backupFolder(name string) (string, error) {
	if name == "." {
		top := r.BackupDir
		if !filepath.IsAbs(top) {
			top = tree.Join(r.root, top)
		}
		return top, r.call.FS.MkdirAll(top, 0o777)
	}
	parent, err := r.backupFolder(path.Dir(name))
	folder := tree.Join(parent, path.Base(name))
	if err != nil || r.call.FS.IsDir(folder) {
		return folder, err
	}
	original, err := r.call.FS.Stat(r.pathOf(name))
	if err == nil {
		err = r.call.FS.Mkdir(folder, 0o700)
	}
	if err != nil {
		return "", err
	}
	uid, gid := fsutil.Owner(original)
	perm := fsutil.Perm(original)
	if item := r.items[name]; item != nil && r.folders[name] != nil {
		uid, gid, perm = item.Entry.UID, item.Entry.GID, item.Entry.Perm() // which the original is about to get
	}
	if !r.Owner || !r.ids.root {
		uid = -1
	}
	if !r.Group {
		gid = -1
	}
	_ = r.call.FS.Lchown(folder, uid, gid) // a user may not be in the group
	if !r.ids.root {
		perm |= 0o700
	}
	return folder, r.call.FS.Chmod(folder, perm)
}
