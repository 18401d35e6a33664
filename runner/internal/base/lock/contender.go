package lock

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// The names of a lock's marks. All but the first are followed by a process.
const (
	nestedMark = "nested"    // some child lock is held
	holdsMark  = "holds "    // the process holds the lock or a child lock, or was lent one
	underMark  = "under "    // the claim on the child lock under the process
	holderNote = "held for " // who holds the child lock under the process
)

// process identifies a process. Its start tells it from one that had the pid before, or has it in a container.
// The zero value stands above all processes: the lock itself is the lock under it.
type process struct {
	pid   int
	start string
}

func (p process) String() string { return strconv.Itoa(p.pid) + "@" + p.start }

// lineage returns this process, then its ancestors from the nearest.
func lineage() []process {
	var line []process
	for pid := os.Getpid(); pid > 0; {
		p, parent, ok := inspect(pid)
		if !ok || slices.Contains(line, p) {
			break
		}
		line, pid = append(line, p), parent
	}
	if len(line) == 0 {
		return []process{{pid: os.Getpid()}}
	}
	return line
}

// contender tries for a lock, and then holds it.
type contender struct {
	marker
	// flock says that the lock itself is a flock, which flock(1) respects too, and not a claim.
	// Only then are all of a holder's descendants let in.
	flock   bool
	lineage []process
	// under is the ancestor whose child lock the last attempt was for.
	under process
}

// take tries once, and keeps nothing if it fails.
func (c *contender) take() (bool, error) {
	if c.lineage == nil {
		c.lineage = lineage()
	}
	c.under = process{}
	taken, err := c.takeOwn()
	if taken || err != nil {
		return taken, err
	}
	c.unlock()
	for _, ancestor := range c.lineage[1:] {
		if c.heldBy(ancestor) {
			c.under = ancestor
			taken, err = c.takeChild()
			if !taken {
				c.unlock()
			}
			break
		}
	}
	return taken, err
}

func (c *contender) takeOwn() (bool, error) {
	if c.flock {
		if taken, err := (Flock{c.file}).Try(); !taken {
			return false, err
		}
	} else if won, err := c.claim(underMark + c.under.String()); !won {
		return false, err
	}
	// A child lock can outlive its parent's, and still means that the work is not over.
	return !c.marked(nestedMark), nil
}

func (c *contender) takeChild() (bool, error) {
	if won, err := c.claim(underMark + c.under.String()); !won {
		return false, err
	}
	if err := c.mark(nestedMark); err != nil {
		return false, err
	}
	// The ancestor may have let go, and another taken its place, before the mark was up.
	return c.heldBy(c.under), nil
}

func (c *contender) heldBy(p process) bool {
	return c.marked(holdsMark+p.String()) || c.flock && hasFlock(p.pid, c.file)
}

// announce tells descendants and waiters who holds the lock. The lock holds even where marks cannot be made.
func (c *contender) announce(playbook string) {
	if c.flock {
		_ = c.mark(holdsMark + c.lineage[0].String())
	}
	details := "user " + userName(os.Geteuid()) + ", since " + time.Now().Format("2006-01-02 15:04:05 MST")
	if playbook != "" {
		details += ", playbook " + playbook
	}
	c.writeNote(holderNote+c.under.String(), fmt.Sprintf("pid %d (%s)", os.Getpid(), details))
}

// holder names whoever made the last attempt fail, or returns "" if they have not said.
func (c *contender) holder() string {
	// A note that is taken down while it is read comes out short.
	if note := c.readNote(holderNote + c.under.String()); note == c.readNote(holderNote+c.under.String()) {
		return note
	}
	return ""
}

// unannouncedHolder names a holder that did not announce itself, such as flock(1).
func (c *contender) unannouncedHolder() string {
	if c.under == (process{}) && c.flock {
		if holders := flockHolders(c.file); holders != nil {
			return holders[0].String()
		}
	}
	return "another process"
}

// unlock does not leave it to close: a child that is between fork and exec shares the descriptor, and would keep the lock.
func (c *contender) unlock() {
	c.clear()
	if c.flock {
		_ = unix.Flock(int(c.file.Fd()), unix.LOCK_UN)
	}
}

func (c *contender) close() {
	c.unlock()
	_ = c.file.Close()
}
