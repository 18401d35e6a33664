package lock

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	claimedMark = "claimed"
	wantedMark  = "wanted"
)

// Claim is a lock on a mere name, for work that is brief and frequent. Unlike Destination it takes few system calls,
// leaves the waiting to its caller, and excludes an ancestor's descendants too.
type Claim struct{ marker marker }

// NewClaim prepares a claim on a name. Close it whether or not it was taken.
func NewClaim(name string) (*Claim, error) {
	fd, err := unix.Open("/", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return &Claim{marker{file: os.NewFile(uintptr(fd), "/"), topic: name}}, nil
}

// Try takes the claim if it is free, and otherwise shows that it is wanted.
func (c *Claim) Try() (bool, error) {
	won, err := c.marker.claim(claimedMark)
	if won || err != nil {
		return won, err
	}
	c.marker.clear()
	return false, c.marker.mark(wantedMark)
}

// Wanted reports whether another is waiting for the claim.
func (c *Claim) Wanted() bool { return c.marker.marked(wantedMark) }

// Holders lists the processes that hold the claim. Only root sees those of other users.
func (c *Claim) Holders() []Holder { return markHolders(c.marker.file, c.marker.offset(claimedMark)) }

// Close gives the claim up.
func (c *Claim) Close() {
	c.marker.clear()
	_ = c.marker.file.Close()
}
