package fsutil

import (
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Times returns when a file was last read, and when its inode last changed.
func Times(info fs.FileInfo) (accessed, changed time.Time) {
	return time.Unix(Sys(info).Atim.Unix()), time.Unix(Sys(info).Ctim.Unix())
}

// ReadFlags returns the chattr flags of a regular file or folder, and its version number if it has one.
func ReadFlags(path string) (flags Flags, version *uint32, err error) {
	// FS_IOC_GETVERSION differs from FS_IOC_GETFLAGS in its type letter alone.
	const getVersion = unix.FS_IOC_GETFLAGS&^0xff00 | 'v'<<8
	err = withDescriptor(path, func(fd int) error {
		bits, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		flags = Flags(bits)
		if generation, err := unix.IoctlGetUint32(fd, getVersion); err == nil {
			version = &generation
		}
		return err
	})
	return flags, version, err
}

func writeFlags(path string, flags Flags) error {
	return withDescriptor(path, func(fd int) error { return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags)) })
}

func withDescriptor(path string, use func(fd int) error) error {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := use(int(file.Fd())); err != nil {
		return &fs.PathError{Op: "flags of", Path: path, Err: err}
	}
	return nil
}

func renameExclusive(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

const vboxsf = 0x786f4256

// lockAccess says how a file must be opened for an exclusive flock.
func lockAccess(path string) (access int, lockable bool) {
	var stat unix.Statfs_t
	_ = unix.Statfs(path, &stat) // a failure comes again when the file is opened
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC:
		return os.O_RDWR, true
	case unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, vboxsf: // an open or locked file cannot be renamed over
		return 0, false
	}
	return os.O_RDONLY, true
}

// hasFixedContext reports whether path is on a filesystem whose files all take the mount's SELinux context.
func hasFixedContext(path string) bool {
	var stat unix.Statfs_t
	kinds := []uint32{unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.RAMFS_MAGIC, unix.V9FS_MAGIC, unix.MSDOS_SUPER_MAGIC, vboxsf}
	return unix.Statfs(path, &stat) == nil && slices.Contains(kinds, uint32(stat.Type))
}
