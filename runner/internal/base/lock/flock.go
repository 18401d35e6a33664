package lock

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Flock is an exclusive flock on an open file, whose caller does the waiting.
type Flock struct{ File *os.File }

// Try takes the lock if it is free.
func (f Flock) Try() (bool, error) {
	err := unix.Flock(int(f.File.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// Holders lists the processes that are seen to hold a flock on the file.
func (f Flock) Holders() []Holder { return flockHolders(f.File) }

// Encloses reports whether the holders keep the lock around this very work, so that waiting for them would never end:
// it is a project's lock, or this process or an ancestor holds it.
func (f Flock) Encloses(holders []Holder) bool {
	if (marker{file: f.File}).readNote(holderNote+process{}.String()) != "" {
		return true
	}
	return slices.ContainsFunc(lineage(), func(p process) bool {
		return slices.ContainsFunc(holders, func(h Holder) bool { return h.PID == p.pid })
	})
}

// Close unlocks explicitly, since a child that is between fork and exec shares the descriptor.
func (f Flock) Close() {
	_ = unix.Flock(int(f.File.Fd()), unix.LOCK_UN)
	_ = f.File.Close()
}
