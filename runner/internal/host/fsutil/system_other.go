//go:build !linux

package fsutil

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
)

// Times returns when a file was last read, and when its inode last changed.
func Times(info fs.FileInfo) (accessed, changed time.Time) {
	return time.Unix(Sys(info).Atimespec.Unix()), time.Unix(Sys(info).Ctimespec.Unix())
}

func lockAccess(host.FS, string) (access int, lockable bool) { return unix.O_RDONLY, true }

func hasFixedContext(host.FS, string) bool { return false }
