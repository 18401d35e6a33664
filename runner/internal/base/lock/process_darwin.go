package lock

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// F_OFD_SETLK and F_OFD_GETLK.
const (
	setRangeLock = 90
	getRangeLock = 92
)

// inspect returns a process and the pid of its parent.
func inspect(pid int) (p process, parent int, ok bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, 0, false
	}
	start := info.Proc.P_starttime
	return process{pid: pid, start: fmt.Sprint(start.Sec, start.Usec)}, int(info.Eproc.Ppid), true
}

// hasFlock is false: macOS does not tell who holds a flock, so only holders that announce themselves are known.
func hasFlock(int, *os.File) bool { return false }

func flockHolders(*os.File) []Holder { return nil }

func markHolders(*os.File, int64) []Holder { return nil }
