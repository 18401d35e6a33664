//go:build !linux

package host

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// timeOmitted is macOS's UTIME_OMIT.
const timeOmitted = -2

var errNoFlags = errors.New("file flags are supported on Linux only")

func (realFiles) RenameNew(from, to string) error       { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
func (realFiles) Flags(string) (uint32, *uint32, error) { return 0, nil, errNoFlags }
func (realFiles) SetFlags(string, uint32) error         { return errNoFlags }

func (realFiles) Statfs(path string) (FileSystem, error) {
	var s unix.Statfs_t
	err := unix.Statfs(path, &s)
	return FileSystem{
		BlockSize: uint64(s.Bsize), BlockUnit: uint64(s.Bsize),
		Blocks: s.Blocks, AvailableBlocks: s.Bavail, Inodes: s.Files, FreeInodes: s.Ffree,
	}, err
}

// TimesOf returns when a file was last read, and when its inode last changed.
func TimesOf(info fs.FileInfo) (accessed, changed time.Time) {
	sys, known := info.Sys().(*syscall.Stat_t)
	if !known {
		return accessed, changed
	}
	return time.Unix(sys.Atimespec.Unix()), time.Unix(sys.Ctimespec.Unix())
}
