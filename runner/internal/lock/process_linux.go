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
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fdinfo", pid))
	for _, fd := range descriptors {
		details, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%s", pid, fd.Name()))
		if !bytes.Contains(details, []byte(" FLOCK ")) || !bytes.Contains(details, []byte(" WRITE ")) {
			continue
		}
		if info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%s", pid, fd.Name())); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}

// flockHolder names a process that holds a flock on file, or returns "".
func flockHolder(file *os.File) string {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		var owner unix.Stat_t
		if err != nil || !hasFlock(pid, file) || unix.Stat("/proc/"+entry.Name(), &owner) != nil {
			continue
		}
		name, _ := os.ReadFile("/proc/" + entry.Name() + "/comm")
		return fmt.Sprintf("pid %d (user %s, command %s)", pid, userName(int(owner.Uid)), bytes.TrimSpace(name))
	}
	return ""
}
