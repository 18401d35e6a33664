package host

import (
	"context"
	"io"
	"io/fs"
	"time"

	"hoist/runner/internal/base/lock"
)

// Files are the primitives of a file system. FS has all that is built on them.
//
// A method that has the name of a function of package os behaves as that does, and gives the same errors: playbooks
// match on their text. Every error wraps a syscall.Errno. The Sys of an fs.FileInfo is a *syscall.Stat_t, whose Dev
// and Ino tell files apart. Nothing here knows of check mode.
type Files interface {
	Reader
	Writer
	Attributes
	Locks
	// OpenFile takes syscall's O_ flags. Of perm only the nine permission bits count.
	OpenFile(path string, flag int, perm fs.FileMode) (File, error)
	// TempDir is the process's folder for temporary files.
	TempDir() string
}

// Reader looks at names, and changes nothing.
type Reader interface {
	Stat(path string) (fs.FileInfo, error)
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Readlink(path string) (string, error)
	// Access is access(2), with a bare errno.
	Access(path string, mode uint32) error
	// Statfs is statfs(2), with a bare errno. It hangs on a dead network mount.
	Statfs(path string) (FileSystem, error)
}

// FileSystem is the kind and size of a mounted file system.
type FileSystem struct {
	// Type is Linux's magic number, and 0 elsewhere.
	Type uint32
	// BlockSize is best for reading and writing. Blocks are counted in BlockUnit bytes.
	BlockSize, BlockUnit    uint64
	Blocks, AvailableBlocks uint64
	Inodes, FreeInodes      uint64
	// KeepsAccessTimes says that reading leaves a file's time of last access as it is.
	KeepsAccessTimes bool
}

// Writer makes, moves and removes names. None of its methods follows a link at the name that it acts on.
type Writer interface {
	Mkdir(path string, perm fs.FileMode) error
	Symlink(target, path string) error
	Link(target, path string) error
	// Mknod makes a device, pipe or socket with the given st_mode.
	Mknod(path string, mode uint32, device uint64) error
	// RenameOver is rename(2), with a bare errno.
	RenameOver(from, to string) error
	// RenameNew is RenameOver, but gives EEXIST rather than replace anything. Some file systems refuse it.
	RenameNew(from, to string) error
	Remove(path string) error
	// Rmdir removes only an empty folder, with a bare errno.
	Rmdir(path string) error
	// RemoveAll is a primitive because a walk by paths would follow a link that takes a folder's place meanwhile.
	RemoveAll(path string) error
}

// Attributes are what a file has apart from its content.
type Attributes interface {
	// Chmod takes the system's own bits, which fs.FileMode's are not. It follows a link.
	Chmod(path string, perm uint32) error
	Lchown(path string, uid, gid int) error
	// SetTimes leaves a time that is zero as it is. With nil both become the present, which needs only the right to write.
	// It gives a bare errno.
	SetTimes(path string, times *Times, followLink bool) error

	// XattrNames lists the extended attributes: none where the file system has none. No xattr method follows a link.
	XattrNames(path string) ([]string, error)
	// Xattr returns nil for an empty value, and a bare errno for a missing one.
	Xattr(path, name string) ([]byte, error)
	SetXattr(path, name string, data []byte) error
	// RemoveXattr gives a bare errno.
	RemoveXattr(path, name string) error

	// Flags returns the chattr flags of a regular file or folder, and its version number if it has one.
	Flags(path string) (flags uint32, version *uint32, err error)
	SetFlags(path string, flags uint32) error
}

// Times are when a file was last read and written.
type Times struct{ Accessed, Modified time.Time }

// File is an open file. Each method is that of *os.File.
type File interface {
	io.ReadWriteCloser
	io.ReaderAt
	io.Seeker
	Name() string
	Stat() (fs.FileInfo, error)
	// Readdirnames gives a folder's names in the system's own order.
	Readdirnames(count int) ([]string, error)
	Sync() error
	Truncate(size int64) error
}

// Locks keep other processes of the machine away: see docs/file-edits.md. Only LockDestination waits.
type Locks interface {
	// Flock prepares an exclusive flock(2) on a file that these Files opened. Closing the lock closes the file.
	Flock(file File) Flock
	// Claim prepares a lock on a name, which every user and run shares.
	Claim(name string) (Claim, error)
	// LockDestination is lock.Destination. A nil lock is one that keeps nobody away.
	LockDestination(ctx context.Context, path string) (*lock.Lock, error)
	// HasRecordLock reports whether another process is seen to hold an fcntl(2) lock on the file, as apt does.
	HasRecordLock(path string) bool
}

// Lock is a lock that may not be taken yet. Close it whether or not it was.
type Lock interface {
	// Try takes the lock if it is free. An error says that such locks do not work here.
	Try() (bool, error)
	// Holders lists the processes that are seen to hold it.
	Holders() []lock.Holder
	Close()
}

// Flock is the lock of an open file.
type Flock interface {
	Lock
	// Encloses reports whether the holders keep the lock around this very work, so that waiting would never end.
	Encloses(holders []lock.Holder) bool
	// TryShared takes a shared lock instead, and so tells whether anyone has the exclusive one.
	TryShared() bool
}

// Claim is the lock of a name.
type Claim interface {
	Lock
	// Wanted reports whether another process is waiting for it.
	Wanted() bool
}
