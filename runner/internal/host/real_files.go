package host

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

type realFiles struct{}

func (realFiles) TempDir() string                            { return os.TempDir() }
func (realFiles) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (realFiles) Lstat(path string) (fs.FileInfo, error)     { return os.Lstat(path) }
func (realFiles) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (realFiles) Readlink(path string) (string, error)       { return os.Readlink(path) }
func (realFiles) Access(path string, mode uint32) error      { return unix.Access(path, mode) }
func (realFiles) Mkdir(path string, perm fs.FileMode) error  { return os.Mkdir(path, perm) }
func (realFiles) Symlink(target, path string) error          { return os.Symlink(target, path) }
func (realFiles) Link(target, path string) error             { return os.Link(target, path) }
func (realFiles) RenameOver(from, to string) error           { return syscall.Rename(from, to) }
func (realFiles) Remove(path string) error                   { return os.Remove(path) }
func (realFiles) Rmdir(path string) error                    { return syscall.Rmdir(path) }
func (realFiles) RemoveAll(path string) error                { return os.RemoveAll(path) }
func (realFiles) Lchown(path string, uid, gid int) error     { return os.Lchown(path, uid, gid) }
func (realFiles) RemoveXattr(path, name string) error        { return unix.Lremovexattr(path, name) }

// OpenFile spares the system calls by which os.OpenFile offers a file to Go's poller. They count over thousands of small files.
func (realFiles) OpenFile(path string, flag int, perm fs.FileMode) (File, error) {
	for {
		fd, err := syscall.Open(path, flag|syscall.O_CLOEXEC, uint32(perm.Perm()))
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, pathError("open", path, err)
		}
	}
}

func (realFiles) Mknod(path string, mode uint32, device uint64) error {
	return pathError("mknod", path, unix.Mknod(path, mode, int(device)))
}

func (realFiles) Chmod(path string, perm uint32) error {
	return pathError("chmod", path, syscall.Chmod(path, perm))
}

func (realFiles) SetTimes(path string, times *Times, followLink bool) error {
	flags := unix.AT_SYMLINK_NOFOLLOW
	if followLink {
		flags = 0
	}
	if times == nil {
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, nil, flags)
	}
	accessed, accessedErr := timespec(times.Accessed)
	modified, modifiedErr := timespec(times.Modified)
	if err := cmp.Or(accessedErr, modifiedErr); err != nil {
		return err
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{accessed, modified}, flags)
}

func timespec(moment time.Time) (unix.Timespec, error) {
	if moment.IsZero() {
		return unix.Timespec{Nsec: timeOmitted}, nil
	}
	return unix.TimeToTimespec(moment)
}

func (realFiles) XattrNames(path string) ([]string, error) {
	list, err := readSized(func(buffer []byte) (int, error) { return unix.Llistxattr(path, buffer) })
	if errors.Is(err, unix.ENOTSUP) {
		return nil, nil
	}
	if len(list) == 0 {
		return nil, pathError("listxattr", path, err)
	}
	return strings.Split(strings.TrimRight(string(list), "\x00"), "\x00"), nil
}

func (realFiles) Xattr(path, name string) ([]byte, error) {
	return readSized(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, name, buffer) })
}

func (realFiles) SetXattr(path, name string, data []byte) error {
	return pathError("set "+name+" of", path, unix.Lsetxattr(path, name, data, 0))
}

func readSized(read func([]byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = read(buffer)
	if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// pathError is nil if err is.
func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}
