package packages

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

const defaultLockTimeout = 60

// aptLocks are the files that apt or dpkg lock for one kind of work.
type aptLocks []string

var (
	databaseLocks = aptLocks{"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock"}
	downloadLocks = aptLocks{"/var/cache/apt/archives/lock"}
	installLocks  = aptLocks{"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/cache/apt/archives/lock"}
	listLocks     = aptLocks{"/var/lib/apt/lists/lock"}
)

// areHeld asks the kernel whether another process has one of the locks.
func (l aptLocks) areHeld(h *machine.Host) bool {
	return slices.ContainsFunc(l, func(path string) bool { return h.FS.HasRecordLock(path) })
}

func (l aptLocks) areForbidden(h *machine.Host) bool {
	return slices.ContainsFunc(l, func(path string) bool { return errors.Is(h.FS.Access(path, unix.W_OK), fs.ErrPermission) })
}

// aptLockError is the failure of a program that could not have its locks.
type aptLockError struct{ cause error }

func (e aptLockError) Error() string {
	return fmt.Sprint("Failed to lock apt for exclusive operation: ", e.cause)
}

func (e aptLockError) Unwrap() error { return e.cause }

// ifAllowed is whenFree in a preview, which neither takes a lock nor waits for one.
func (l aptLocks) ifAllowed(h *machine.Host, work func() error) error {
	if h.Process.Geteuid() == 0 {
		return work()
	}
	if !l.areForbidden(h) || h.Getenv("APT_CONFIG") != "" {
		return h.Unforeseeable("runs apt or dpkg, and not as root")
	}
	h.Varies("msg")
	outputVaries(h)
	return aptLockError{fs.ErrPermission}
}

// whenFree does work once the locks are free, and again if another process took them first. At the deadline it does
// the work anyway, so that the program itself says who is in its way.
func (l aptLocks) whenFree(h *machine.Host, timeoutSeconds int, work func() error) error {
	if h.Check {
		return work()
	}
	if h.Previewing() {
		return l.ifAllowed(h, work)
	}
	deadline := time.Now().Add(time.Duration(timeoutSeconds) * time.Second)
	for {
		for l.areHeld(h) && time.Now().Before(deadline) {
			if err := host.Sleep(h.Ctx, lockPoll); err != nil {
				return err
			}
		}
		err := work()
		held := err != nil && l.areHeld(h)
		switch {
		case held && time.Now().Before(deadline):
		case held || err != nil && l.areForbidden(h):
			return aptLockError{err}
		default:
			return err
		}
	}
}
