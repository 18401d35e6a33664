package fsutil

import (
	"errors"
	"io/fs"
	"syscall"

	"hoist/runner/internal/host"
)

// Symlink makes path a symbolic link to target. It replaces a file or link in one step, and also an empty folder.
func Symlink(fsys host.FS, target, path string) error {
	return replaceWith(fsys, fsys.Symlink, target, path)
}

// HardLink is Symlink for a hard link.
func HardLink(fsys host.FS, target, path string) error {
	return replaceWith(fsys, fsys.Link, target, path)
}

func replaceWith(fsys host.FS, link func(target, path string) error, target, path string) error {
	if err := link(target, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	temp := TempName(path)
	if err := link(target, temp); err != nil {
		return err
	}
	// A rename between two names of one file leaves both.
	defer func() { _ = fsys.Remove(temp) }()
	err := fsys.RenameOver(temp, path)
	if errors.Is(err, syscall.EISDIR) {
		if err = fsys.Rmdir(path); err == nil {
			err = fsys.RenameOver(temp, path)
		}
	}
	if err != nil {
		return &fs.PathError{Op: "replace", Path: path, Err: err}
	}
	return nil
}

// MakeNode is Symlink for a device, pipe or socket with the given st_mode.
func MakeNode(fsys host.FS, path string, mode uint32, device uint64) error {
	return replaceWith(fsys, func(_, path string) error { return fsys.Mknod(path, mode, device) }, "", path)
}
