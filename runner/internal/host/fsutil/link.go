package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Symlink makes path a symbolic link to target. It replaces a file or link in one step, and also an empty folder.
func Symlink(target, path string) error { return replaceWith(os.Symlink, target, path) }

// HardLink is Symlink for a hard link.
func HardLink(target, path string) error { return replaceWith(os.Link, target, path) }

func replaceWith(link func(target, path string) error, target, path string) error {
	if err := link(target, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	temp := TempName(path)
	if err := link(target, temp); err != nil {
		return err
	}
	// A rename between two names of one file leaves both.
	defer func() { _ = os.Remove(temp) }()
	err := syscall.Rename(temp, path)
	if errors.Is(err, syscall.EISDIR) {
		if err = syscall.Rmdir(path); err == nil {
			err = syscall.Rename(temp, path)
		}
	}
	if err != nil {
		return &fs.PathError{Op: "replace", Path: path, Err: err}
	}
	return nil
}

// SetModTime sets the modification time of path, and not of what a link there leads to.
func SetModTime(path string, modified time.Time) error {
	stamp, err := unix.TimeToTimespec(modified)
	if err == nil {
		err = unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return &fs.PathError{Op: "set the time of", Path: path, Err: err}
	}
	return nil
}

// MakeNode is Symlink for a device, pipe or socket with the given st_mode.
func MakeNode(path string, mode uint32, device uint64) error {
	return replaceWith(func(_, path string) error {
		if err := unix.Mknod(path, mode, int(device)); err != nil {
			return &fs.PathError{Op: "mknod", Path: path, Err: err}
		}
		return nil
	}, "", path)
}
