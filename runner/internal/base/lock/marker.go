package lock

import (
	"crypto/sha256"
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// A name owns a range of offsets with room for a note, in which each byte owns a cell.
const (
	cellSize  = 512
	maxNote   = 512
	rangeBits = 18
)

// marker keeps named marks on an open file or folder, where every process that can read it sees them.
//
// A mark is a shared byte-range lock at an offset derived from its name. Those need no write access, do not
// interact with flock, and belong to the descriptor: a marker sees every mark but its own.
type marker struct {
	file  *os.File
	topic string
}

func (m marker) offset(name string) int64 {
	sum := sha256.Sum256([]byte(m.topic + "\x00" + name))
	return int64(binary.BigEndian.Uint64(sum[:])>>2) >> rangeBits << rangeBits
}

func (m marker) set(offset int64) error {
	return unix.FcntlFlock(m.file.Fd(), setRangeLock, &unix.Flock_t{Type: unix.F_RDLCK, Start: offset, Len: 1})
}

// find returns the distance from start to a mark within length. Other programs' range locks are not marks.
func (m marker) find(start, length int64) (int64, bool) {
	probe := unix.Flock_t{Type: unix.F_WRLCK, Start: start, Len: length}
	err := unix.FcntlFlock(m.file.Fd(), getRangeLock, &probe)
	return probe.Start - start, err == nil && probe.Type == unix.F_RDLCK && probe.Len == 1
}

func (m marker) mark(name string) error { return m.set(m.offset(name)) }

func (m marker) marked(name string) bool {
	_, found := m.find(m.offset(name), 1)
	return found
}

// claim marks name and reports whether nobody else has. Rivals may both lose, and never both win.
func (m marker) claim(name string) (bool, error) {
	if m.marked(name) {
		return false, nil
	}
	if err := m.mark(name); err != nil {
		return false, err
	}
	return !m.marked(name), nil
}

// clear removes all of this marker's marks.
func (m marker) clear() {
	_ = unix.FcntlFlock(m.file.Fd(), setRangeLock, &unix.Flock_t{Type: unix.F_UNLCK})
}

// writeNote spells text with a mark in each cell. It goes backwards, so that a reader sees all of it or nothing.
func (m marker) writeNote(name, text string) {
	start := m.offset(name)
	for i := min(len(text), maxNote) - 1; i >= 0; i-- {
		if m.set(start+int64(i)*cellSize+int64(text[i])) != nil {
			return
		}
	}
}

// readNote returns what was written under name, or "".
func (m marker) readNote(name string) string {
	var text []byte
	for start := m.offset(name); len(text) < maxNote; start += cellSize {
		char, found := m.find(start, cellSize)
		if !found {
			break
		}
		text = append(text, byte(char))
	}
	return string(text)
}
