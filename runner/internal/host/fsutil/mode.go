package fsutil

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

const permBits = 0o7777

// FormatMode writes permissions as results show them: 0644, 02775.
func FormatMode(perm uint32) string { return fmt.Sprintf("0%03o", perm) }

// ResolveMode returns the permissions that a `mode` parameter gives to a file that has current. A nil mode keeps them.
func ResolveMode(mode any, current uint32, isDir bool) (uint32, error) {
	if mode == nil {
		return current, nil
	}
	text := strings.TrimSpace(value.Str(mode))
	number, isNumber := mode.(int)
	if octal, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 31); !isNumber && err == nil {
		number, isNumber = int(octal), true
	}
	if isNumber {
		// A whole st_mode, such as 0100644, names its type too.
		if number < 0 || number > syscall.S_IFMT|permBits {
			return 0, fmt.Errorf("mode must be in octal or symbolic form: %s is out of range", text)
		}
		return uint32(number) & permBits, nil
	}
	for clause := range strings.SplitSeq(text, ",") {
		var ok bool
		current, ok = applyClause(clause, current, isDir)
		if !ok {
			return 0, fmt.Errorf("mode must be in octal or symbolic form: bad symbolic permission for mode: %s", clause)
		}
	}
	return current, nil
}

// applyClause applies one clause of chmod's grammar, such as ug+rw-x.
func applyClause(clause string, perm uint32, isDir bool) (uint32, bool) {
	actions := strings.TrimLeft(clause, "ugoa")
	var affected uint32
	for _, who := range clause[:len(clause)-len(actions)] {
		affected |= [...]uint32{0o4700, 0o2070, 0o1007, permBits}[strings.IndexRune("ugoa", who)]
	}
	allowed := affected
	if affected == 0 {
		affected, allowed = permBits, permBits&^host.Umask()
	} else if actions == "" {
		return 0, false
	}
	for actions != "" {
		operator, rest := actions[0], actions[1:]
		actions = strings.TrimLeft(rest, "rwxXstugo")
		bits := letterBits(rest[:len(rest)-len(actions)], perm, isDir) & allowed
		switch operator {
		case '+':
			perm |= bits
		case '-':
			perm &^= bits
		case '=':
			perm = perm&^affected | bits
		default:
			return 0, false
		}
	}
	return perm, true
}

// letterBits returns what the letters mean for user, group and others alike.
func letterBits(letters string, perm uint32, isDir bool) uint32 {
	var conditional uint32
	if isDir || perm&0o111 != 0 {
		conditional = 0o111
	}
	meanings := [...]uint32{
		0o444, 0o222, 0o111, conditional, 0o6000, 0o1000, (perm >> 6 & 7) * 0o111, (perm >> 3 & 7) * 0o111, (perm & 7) * 0o111,
	}
	var bits uint32
	for _, letter := range letters {
		bits |= meanings[strings.IndexRune("rwxXstugo", letter)]
	}
	return bits
}
