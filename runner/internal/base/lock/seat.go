package lock

import (
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// The names on a lock's board. All but the first are followed by a process.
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

// seat is one contender's place at a lock.
type seat struct {
	board
	// flock says that the lock itself is a flock, which flock(1) respects too, and not a claim.
	// Only then are all of a holder's descendants let in.
	flock bool
	line  []process
	// under is the ancestor whose child lock the last attempt was for.
	under process
}

// take tries once, and keeps nothing if it fails.
func (s *seat) take() (bool, error) {
	if s.line == nil {
		s.line = lineage()
	}
	s.under = process{}
	taken, err := s.takeOwn()
	if taken || err != nil {
		return taken, err
	}
	s.leave()
	for _, ancestor := range s.line[1:] {
		if s.heldBy(ancestor) {
			s.under = ancestor
			if taken, err = s.takeChild(); !taken {
				s.leave()
			}
			break
		}
	}
	return taken, err
}

func (s *seat) takeOwn() (bool, error) {
	if s.flock {
		if taken, err := (Flock{s.file}).Try(); !taken {
			return false, err
		}
	} else if won, err := s.claim(underMark + s.under.String()); !won {
		return false, err
	}
	// A child lock can outlive its parent's, and still means that the work is not over.
	return !s.marked(nestedMark), nil
}

func (s *seat) takeChild() (bool, error) {
	if won, err := s.claim(underMark + s.under.String()); !won {
		return false, err
	}
	if err := s.mark(nestedMark); err != nil {
		return false, err
	}
	// The ancestor may have let go, and another taken its place, before the mark was up.
	return s.heldBy(s.under), nil
}

func (s *seat) heldBy(p process) bool {
	return s.marked(holdsMark+p.String()) || s.flock && hasFlock(p.pid, s.file)
}

// announce tells descendants and waiters who holds the lock. The lock holds even where marks cannot be made.
func (s *seat) announce(playbook string) {
	if s.flock {
		_ = s.mark(holdsMark + s.line[0].String())
	}
	details := "user " + userName(os.Geteuid()) + ", since " + time.Now().Format("2006-01-02 15:04:05 MST")
	if playbook != "" {
		details += ", playbook " + playbook
	}
	s.post(holderNote+s.under.String(), fmt.Sprintf("pid %d (%s)", os.Getpid(), details))
}

// holder names whoever made the last attempt fail, or returns "" if they have not said.
func (s *seat) holder() string {
	// A note that is taken down while it is read comes out short.
	if note := s.read(holderNote + s.under.String()); note == s.read(holderNote+s.under.String()) {
		return note
	}
	return ""
}

// stranger names a holder that did not announce itself, such as flock(1).
func (s *seat) stranger() string {
	if s.under == (process{}) && s.flock {
		if holders := flockHolders(s.file); holders != nil {
			return holders[0].String()
		}
	}
	return "another process"
}

// leave unlocks explicitly: a child that is between fork and exec shares the descriptor, and would keep the lock.
func (s *seat) leave() {
	s.clear()
	if s.flock {
		_ = unix.Flock(int(s.file.Fd()), unix.LOCK_UN)
	}
}

func (s *seat) close() {
	s.leave()
	_ = s.file.Close()
}

func userName(uid int) string {
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return account.Username
	}
	return strconv.Itoa(uid)
}
