//go:build !linux

package fsutil

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

var errNoFlags = errors.New("file flags are supported on Linux only")

// Times returns when a file was last read, and when its inode last changed.
func Times(info fs.FileInfo) (accessed, changed time.Time) {
	return time.Unix(Sys(info).Atimespec.Unix()), time.Unix(Sys(info).Ctimespec.Unix())
}

// ReadFlags returns the chattr flags of a regular file or folder, and its version number if it has one.
func ReadFlags(string) (flags Flags, version *uint32, err error) { return 0, nil, errNoFlags }

func writeFlags(string, Flags) error { return errNoFlags }

func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

func lockAccess(string) (access int, lockable bool) { return unix.O_RDONLY, true }

func hasFixedContext(string) bool { return false }
