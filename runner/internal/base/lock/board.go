package lock

import (
	"crypto/sha256"
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// A name owns a stretch of offsets with room for a note, in which each byte owns a cell.
const (
	cellSize    = 512
	maxNote     = 512
	stretchBits = 18
)

// board keeps named marks on an open file or folder, where every process that can read it sees them.
//
// A mark is a shared byte-range lock at an offset derived from its name. Those need no write access, do not
// interact with flock, and belong to the descriptor: a board sees every mark but its own.
type board struct {
	file  *os.File
	topic string
}

func (b board) offset(name string) int64 {
	sum := sha256.Sum256([]byte(b.topic + "\x00" + name))
	return int64(binary.BigEndian.Uint64(sum[:])>>2) >> stretchBits << stretchBits
}

func (b board) set(offset int64) error {
	return unix.FcntlFlock(b.file.Fd(), setRangeLock, &unix.Flock_t{Type: unix.F_RDLCK, Start: offset, Len: 1})
}

// find returns the distance from start to a mark within length. Other programs' range locks are not marks.
func (b board) find(start, length int64) (int64, bool) {
	probe := unix.Flock_t{Type: unix.F_WRLCK, Start: start, Len: length}
	err := unix.FcntlFlock(b.file.Fd(), getRangeLock, &probe)
	return probe.Start - start, err == nil && probe.Type == unix.F_RDLCK && probe.Len == 1
}

func (b board) mark(name string) error { return b.set(b.offset(name)) }

func (b board) marked(name string) bool {
	_, found := b.find(b.offset(name), 1)
	return found
}

// claim marks name and reports whether nobody else has. Rivals may both lose, and never both win.
func (b board) claim(name string) (bool, error) {
	if b.marked(name) {
		return false, nil
	}
	if err := b.mark(name); err != nil {
		return false, err
	}
	return !b.marked(name), nil
}

// clear removes all of this board's marks.
func (b board) clear() {
	_ = unix.FcntlFlock(b.file.Fd(), setRangeLock, &unix.Flock_t{Type: unix.F_UNLCK})
}

// post spells text with a mark in each cell. It goes backwards, so that a reader sees all of it or nothing.
func (b board) post(name, text string) {
	start := b.offset(name)
	for i := min(len(text), maxNote) - 1; i >= 0; i-- {
		if b.set(start+int64(i)*cellSize+int64(text[i])) != nil {
			return
		}
	}
}

// read returns what was posted under name, or "".
func (b board) read(name string) string {
	var text []byte
	for start := b.offset(name); len(text) < maxNote; start += cellSize {
		char, found := b.find(start, cellSize)
		if !found {
			break
		}
		text = append(text, byte(char))
	}
	return string(text)
}
