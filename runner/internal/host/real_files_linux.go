package host

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const timeOmitted = unix.UTIME_OMIT

func (realFiles) RenameNew(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

func (realFiles) Statfs(path string) (FileSystem, error) {
	var s unix.Statfs_t
	err := unix.Statfs(path, &s)
	return FileSystem{
		Type: uint32(s.Type), BlockSize: uint64(s.Bsize), BlockUnit: uint64(s.Frsize),
		Blocks: s.Blocks, AvailableBlocks: s.Bavail, Inodes: s.Files, FreeInodes: s.Ffree,
		KeepsAccessTimes: s.Flags&(unix.ST_NOATIME|unix.ST_RDONLY) != 0,
	}, err
}

func (realFiles) Flags(path string) (flags uint32, version *uint32, err error) {
	// FS_IOC_GETVERSION differs from FS_IOC_GETFLAGS in its type letter alone.
	const getVersion = unix.FS_IOC_GETFLAGS&^0xff00 | 'v'<<8
	err = withDescriptor(path, func(fd int) (err error) {
		flags, err = unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		if generation, err := unix.IoctlGetUint32(fd, getVersion); err == nil {
			version = &generation
		}
		return err
	})
	return flags, version, err
}

func (realFiles) SetFlags(path string, flags uint32) error {
	return withDescriptor(path, func(fd int) error { return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags)) })
}

func withDescriptor(path string, use func(fd int) error) error {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return pathError("flags of", path, use(int(file.Fd())))
}

// TimesOf returns when a file was last read, and when its inode last changed.
func TimesOf(info fs.FileInfo) (accessed, changed time.Time) {
	sys, known := info.Sys().(*syscall.Stat_t)
	if !known {
		return accessed, changed
	}
	return time.Unix(sys.Atim.Unix()), time.Unix(sys.Ctim.Unix())
}
