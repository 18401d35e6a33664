//go:build !linux

package shadow

import "syscall"

const (
	keepAccessTime = 0
	errNoXattr     = syscall.ENOATTR
)

func timesOf(stat *syscall.Stat_t) (accessed, modified, changed *syscall.Timespec) {
	return &stat.Atimespec, &stat.Mtimespec, &stat.Ctimespec
}
