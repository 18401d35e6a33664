package lock

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// kernelLock is a line of /proc/locks, or of a descriptor's fdinfo.
type kernelLock struct {
	kind, inode, start string
	shared             bool
	pid                int
}

// parseLocks reads the lines "NUMBER: KIND ADVISORY ACCESS PID DEVICE:INODE START END". Those of waiters have a word more.
func parseLocks(text string) (locks []kernelLock) {
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.TrimPrefix(line, "lock:"))
		if len(words) != 8 {
			continue
		}
		pid, _ := strconv.Atoi(words[4])
		inode := words[5][strings.LastIndexByte(words[5], ':')+1:]
		locks = append(locks, kernelLock{kind: words[1], shared: words[3] == "READ", pid: pid, inode: inode, start: words[6]})
	}
	return locks
}

func markHolders(file *os.File, offset int64) []Holder {
	start := strconv.FormatInt(offset, 10)
	return holdersOf(file, func(l kernelLock) bool { return l.kind == "OFDLCK" && l.start == start })
}

func flockHolders(file *os.File) []Holder {
	holders := holdersOf(file, func(l kernelLock) bool { return l.kind == "FLOCK" })
	var stat unix.Stat_t
	if holders != nil || unix.Fstat(int(file.Fd()), &stat) != nil {
		return holders
	}
	// Anyone can read this list, but it names only the process that took the lock, which may have ended.
	// Its device numbers are not those of stat on btrfs and overlays.
	list, _ := os.ReadFile("/proc/locks")
	for _, l := range parseLocks(string(list)) {
		if l.kind == "FLOCK" && l.inode == strconv.FormatUint(stat.Ino, 10) {
			holders = appendHolder(holders, l.pid, l.shared)
		}
	}
	return holders
}

// holdersOf looks through the descriptors of every process that this user may look into.
func holdersOf(file *os.File, matches func(kernelLock) bool) (holders []Holder) {
	target, err := file.Stat()
	if err != nil {
		return nil
	}
	processes, _ := os.ReadDir("/proc")
	for _, entry := range processes {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		for fd, l := range locksOf(pid, matches) {
			info, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%s", pid, fd))
			if err == nil && os.SameFile(info, target) {
				holders = appendHolder(holders, pid, l.shared)
			}
		}
	}
	return holders
}

// locksOf returns a process's matching locks by their descriptors.
func locksOf(pid int, matches func(kernelLock) bool) map[string]kernelLock {
	found := map[string]kernelLock{}
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fdinfo", pid))
	for _, fd := range descriptors {
		details, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%s", pid, fd.Name()))
		for _, l := range parseLocks(string(details)) {
			if matches(l) {
				found[fd.Name()] = l
			}
		}
	}
	return found
}

// appendHolder adds a process, unless it has ended.
func appendHolder(holders []Holder, pid int, shared bool) []Holder {
	const effective = 1 // after the real id
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	fields := map[string]string{}
	for line := range strings.Lines(string(status)) {
		name, content, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSpace(content)
	}
	users, groups := numbers(fields["Uid"]), numbers(fields["Gid"])
	if len(users) <= effective || len(groups) <= effective {
		return holders
	}
	return append(holders, Holder{
		PID: pid, UID: users[effective], Groups: append(numbers(fields["Groups"]), groups[effective]), Command: fields["Name"], Shared: shared,
	})
}

func numbers(text string) (all []int) {
	for word := range strings.FieldsSeq(text) {
		if number, err := strconv.Atoi(word); err == nil {
			all = append(all, number)
		}
	}
	return all
}
