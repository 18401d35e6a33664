package lock

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	claimedMark = "claimed"
	wantedMark  = "wanted"
)

// Holder is a process that is seen to hold a lock.
type Holder struct {
	PID, UID int
	Groups   []int
	Command  string
	// Shared says that it holds a flock as a reader does.
	Shared bool
}

func (h Holder) String() string {
	return fmt.Sprintf("pid %d (user %s, command %s)", h.PID, userName(h.UID), h.Command)
}

// Claim is a lock on a mere name, for work that is brief and frequent. Unlike Destination it takes few system calls,
// leaves the waiting to its caller, and excludes an ancestor's descendants too.
type Claim struct{ board board }

// NewClaim prepares a claim on a name. Close it whether or not it was taken.
func NewClaim(name string) (*Claim, error) {
	fd, err := unix.Open("/", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return &Claim{board{file: os.NewFile(uintptr(fd), "/"), topic: name}}, nil
}

// Try takes the claim if it is free, and otherwise shows that it is wanted.
func (c *Claim) Try() (bool, error) {
	won, err := c.board.claim(claimedMark)
	if won || err != nil {
		return won, err
	}
	c.board.clear()
	return false, c.board.mark(wantedMark)
}

// Wanted reports whether another is waiting for the claim.
func (c *Claim) Wanted() bool { return c.board.marked(wantedMark) }

// Holders lists the processes that hold the claim. Only root sees those of other users.
func (c *Claim) Holders() []Holder { return markHolders(c.board.file, c.board.offset(claimedMark)) }

// Close gives the claim up.
func (c *Claim) Close() {
	c.board.clear()
	_ = c.board.file.Close()
}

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
	if (board{file: f.File}).read(holderNote+process{}.String()) != "" {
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
