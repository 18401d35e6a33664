// Package filestamp tells, for the price of one stat, whether a file may have changed.
package filestamp

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A file that changed this recently may change again within the same tick of its filesystem's clock.
const settleTime = time.Second

// Stamp is what the system says of a file, after links. Stamps are compared with ==.
// That of a file which is missing, or out of reach, is zero.
type Stamp struct {
	Identity
	Size int64
	// Modified can be set by anyone, and Changed cannot. Both are nanoseconds since 1970.
	Modified, Changed int64
}

// Identity is the part of a stamp that stays when a file's or a folder's content changes.
type Identity struct {
	Device, Inode      uint64
	Mode, Owner, Group uint32
}

// Of returns a file's stamp.
func Of(path string) Stamp {
	var status unix.Stat_t
	err := unix.Stat(path, &status)
	for err == unix.EINTR {
		err = unix.Stat(path, &status)
	}
	if err != nil {
		return Stamp{}
	}
	//nolint:unconvert // the types differ on macOS
	return Stamp{
		Identity: Identity{Device: uint64(status.Dev), Inode: status.Ino, Mode: uint32(status.Mode), Owner: status.Uid, Group: status.Gid},
		Size:     status.Size, Modified: status.Mtim.Nano(), Changed: status.Ctim.Nano(),
	}
}

// Exists reports whether there was a file.
func (s Stamp) Exists() bool { return s != Stamp{} }

// IsRegular reports whether it was a plain file.
func (s Stamp) IsRegular() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

// Settled reports whether any change from now on is sure to give another stamp.
func (s Stamp) Settled() bool { return time.Since(time.Unix(0, s.Changed)).Abs() > settleTime }

// Cache parses each file once, and again when it has changed. The zero value is ready, and is safe for concurrent use.
type Cache[T any] struct {
	mu      sync.Mutex
	entries map[string]entry[T]
}

type entry[T any] struct {
	stamp  Stamp
	parsed T
	// text is kept until the stamp has settled, since only it can show a change till then.
	text    string
	settled bool
}

// Get returns what parse made of the file as it is now.
func (c *Cache[T]) Get(path string, parse func(text string, stamp Stamp) T) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	stamp := Of(path)
	old, known := c.entries[path]
	known = known && old.stamp == stamp
	if known && old.settled {
		return old.parsed, nil
	}
	// A pipe can be read only once.
	current := entry[T]{stamp: stamp, parsed: old.parsed, settled: stamp.Settled() || !stamp.IsRegular()}
	data, err := os.ReadFile(path)
	if err != nil {
		var none T
		return none, err
	}
	text := string(data)
	if !known || text != old.text {
		current.parsed = parse(text, stamp)
	}
	if !current.settled {
		current.text = text
	}
	if c.entries == nil {
		c.entries = map[string]entry[T]{}
	}
	c.entries[path] = current
	return current.parsed, nil
}
