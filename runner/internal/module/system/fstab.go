package system

import (
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

// fstabEntry is the six fields of a line of fstab, as they are written.
type fstabEntry [6]string

func escapeField(text string) string {
	return strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`).Replace(text)
}

func unescapeField(text string) string {
	return strings.NewReplacer(`\134`, `\`, `\040`, " ", `\046`, "&", `\011`, "\t", `\012`, "\n").Replace(text)
}

func parseFstabLine(line string) (entry fstabEntry, ok bool) {
	fields := strings.Fields(line)
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	entry = fstabEntry{3: "defaults", 4: "0", 5: "0"}
	copy(entry[:], fields)
	return entry, len(fields) >= 3 && len(fields) <= len(entry)
}

// isFor reports whether two entries are about the same thing. Swap has no mount point, so its source tells.
func (e fstabEntry) isFor(wanted fstabEntry) bool {
	samePlace := strings.TrimRight(unescapeField(e[1]), "/") == strings.TrimRight(unescapeField(wanted[1]), "/")
	return samePlace && (e[2] != "swap" || wanted[0] == "" || e[0] == wanted[0])
}

// editFstab returns the text with the entry, or without it. Every other line stays as it is.
func editFstab(text string, wanted fstabEntry, present bool) (after string, changed bool) {
	var lines []string
	found := false
	for _, line := range machine.Lines(text) {
		entry, ok := parseFstabLine(line)
		if !ok || !entry.isFor(wanted) {
			lines = append(lines, line)
			continue
		}
		entry[1], found = wanted[1], true
		if entry != wanted || !present {
			line, changed = strings.Join(wanted[:], " "), true
		}
		if present {
			lines = append(lines, line)
		}
	}
	if present && !found {
		lines, changed = append(lines, strings.Join(wanted[:], " ")), true
	}
	return machine.Text(lines), changed
}

// restoreFstab returns the text with the lines that an earlier text had for an entry, in place of its own.
// Their place matters, since a file system must come before those that are mounted inside it.
func restoreFstab(text, earlier string, wanted fstabEntry) string {
	isWanted := func(line string) bool {
		entry, ok := parseFstabLine(line)
		return ok && entry.isFor(wanted)
	}
	lines := slices.DeleteFunc(machine.Lines(text), isWanted)
	at := 0
	for _, line := range machine.Lines(earlier) {
		if isWanted(line) {
			lines = slices.Insert(lines, at, line)
			at++
		} else if found := slices.Index(lines[at:], line); found >= 0 {
			at += found + 1
		}
	}
	return machine.Text(lines)
}
