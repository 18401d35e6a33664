package host

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// What is in this file is the same for every Host, because no task changes it and it changes nothing that a task sees.

// ErrDeadline is what a connection's read or write gives once its deadline has passed.
var ErrDeadline = os.ErrDeadlineExceeded

// Pipe returns the ends of a new pipe, for Command.Files.
func Pipe() (read, write File, err error) {
	from, to, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	return from, to, nil
}

// SyncAll puts all that has been written on the disks.
func SyncAll() { syscall.Sync() }

// Umask returns the process's umask.
func Umask() uint32 { return umask() }

var umask = sync.OnceValue(func() uint32 {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := strings.Cut(string(status), "\nUmask:\t"); found {
		digits, _, _ := strings.Cut(rest, "\n")
		if mask, err := strconv.ParseUint(digits, 8, 32); err == nil {
			return uint32(mask)
		}
	}
	// Elsewhere it can be read only by setting it. A file made meanwhile errs on the private side.
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return uint32(mask)
})

// SELinuxLoaded reports whether the kernel has a policy, which it is given at boot.
func SELinuxLoaded() bool { return selinuxLoaded() }

var selinuxLoaded = sync.OnceValue(func() bool { return Real().FS.Exists("/sys/fs/selinux/enforce") })
