package fsutil

import (
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
)

const vboxsf = 0x786f4256

// fileSystemType is 0 for a file system that will not say.
func fileSystemType(fsys host.FS, path string) uint32 {
	system, _ := fsys.Statfs(path)
	return system.Type
}

// lockAccess says how a file must be opened for an exclusive flock.
func lockAccess(fsys host.FS, path string) (access int, lockable bool) {
	switch fileSystemType(fsys, path) {
	case unix.NFS_SUPER_MAGIC:
		return syscall.O_RDWR, true
	case unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, vboxsf: // an open or locked file cannot be renamed over
		return 0, false
	}
	return syscall.O_RDONLY, true
}

// hasFixedContext reports whether path is on a filesystem whose files all take the mount's SELinux context.
func hasFixedContext(fsys host.FS, path string) bool {
	kinds := []uint32{unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.RAMFS_MAGIC, unix.V9FS_MAGIC, unix.MSDOS_SUPER_MAGIC, vboxsf}
	return slices.Contains(kinds, fileSystemType(fsys, path))
}
