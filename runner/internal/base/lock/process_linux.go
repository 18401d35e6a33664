package lock

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	setRangeLock = unix.F_OFD_SETLK
	getRangeLock = unix.F_OFD_GETLK
)

// inspect returns a process and the pid of its parent.
func inspect(pid int) (p process, parent int, ok bool) {
	const parentField, startField = 1, 19 // counted from the end of the name, which may hold anything
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= startField {
		return process{}, 0, false
	}
	parent, err = strconv.Atoi(fields[parentField])
	return process{pid: pid, start: fields[startField]}, parent, err == nil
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
