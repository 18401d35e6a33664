package shadow

import "syscall"

const (
	// keepAccessTime opens a file so that reading it leaves no trace.
	keepAccessTime = syscall.O_NOATIME
	errNoXattr     = syscall.ENODATA
)

func timesOf(stat *syscall.Stat_t) (accessed, modified, changed *syscall.Timespec) {
	return &stat.Atim, &stat.Mtim, &stat.Ctim
}
