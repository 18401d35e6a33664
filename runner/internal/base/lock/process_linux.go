package lock

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/proctree"
)

const (
	setRangeLock = unix.F_OFD_SETLK
	getRangeLock = unix.F_OFD_GETLK
)

// inspect returns a process and the pid of its parent.
func inspect(pid int) (p process, parent int, ok bool) {
	stat, ok := proctree.StatOf(pid)
	return process{pid: pid, start: strconv.FormatInt(stat.Start, 10)}, stat.Parent, ok
}

// hasFlock reports whether a process is seen to hold an exclusive flock on file. Only root sees other users' descriptors.
func hasFlock(pid int, file *os.File) bool {
	target, err := file.Stat()
	if err != nil {
		return false
	}
	for fd := range locksOf(pid, func(l kernelLock) bool { return l.kind == "FLOCK" && !l.shared }) {
		if info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%s", pid, fd)); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}
