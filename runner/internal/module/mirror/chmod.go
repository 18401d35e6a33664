package mirror

import (
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host"
)

// ModeChange is one clause of --chmod, which is not quite chmod's: = keeps the set-id bits, and X looks at the source's mode.
type ModeChange struct {
	FilesOnly, FoldersOnly bool
	Clear, Set             uint32
	// IfExecutable are the bits of Set that only a folder or a program gets.
	IfExecutable uint32
}

var modeClause = once.Regexp(`^([DF]?)(?:([0-7]{1,4})|([ugoa]*)([-+][rwxXst]+|=[rwxX]*))$`)

// ParseModeChange reads a clause such as D755 or go-w.
func ParseModeChange(clause string) (ModeChange, error) {
	parts := modeClause().FindStringSubmatch(clause)
	if parts == nil {
		return ModeChange{}, fmt.Errorf("the mode '%s'", clause)
	}
	change := ModeChange{FilesOnly: parts[1] == "F", FoldersOnly: parts[1] == "D"}
	if octal, err := strconv.ParseUint(parts[2], 8, 32); err == nil {
		change.Clear, change.Set = 0o7777, uint32(octal)
		return change, nil
	}
	who, operator, what := parts[3], parts[4][0], parts[4][1:]
	classes := bitsOf(who, map[rune]uint32{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777})
	allowed := classes
	if who == "" {
		classes, allowed = 0o777, 0o777&^host.Umask()
	}
	setID := bitsOf(who, map[rune]uint32{'u': 0o4000, 'g': 0o2000})
	if setID == 0 {
		setID = 0o4000
	}
	bits := bitsOf(what, map[rune]uint32{'r': 0o444, 'w': 0o222, 'x': 0o111, 'X': 0o111}) & allowed
	bits |= bitsOf(what, map[rune]uint32{'s': setID, 't': 0o1000})
	switch operator {
	case '+':
		change.Set = bits
	case '-':
		change.Clear = bits
	default:
		change.Clear, change.Set = classes, bits
	}
	if strings.Contains(what, "X") {
		change.IfExecutable = 0o111
	}
	return change, nil
}

func bitsOf(letters string, meanings map[rune]uint32) (bits uint32) {
	for _, letter := range letters {
		bits |= meanings[letter]
	}
	return bits
}

func changeMode(changes []ModeChange, perm uint32, isDir bool) uint32 {
	executable := isDir || perm&0o111 != 0
	for _, change := range changes {
		if change.FilesOnly && isDir || change.FoldersOnly && !isDir {
			continue
		}
		if !executable {
			change.Set &^= change.IfExecutable
		}
		perm = perm&^change.Clear | change.Set
	}
	return perm
}
