package system

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host/mountinfo"
	"hoist/runner/internal/module/textfile"
)

// fstabEntry is a line of fstab, without its escapes.
type fstabEntry struct{ source, path, kind, options, dump, pass string }

// fstabLine is an entry as somebody wrote it.
type fstabLine struct {
	fstabEntry
	// remark is the comment after the fields, with the blanks before it.
	remark string
	// broken says that mount does not read it as it was meant.
	broken bool
}

func escapeField(text string) string {
	text = strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`, "\r", `\015`).Replace(text)
	if rest, looksLikeRemark := strings.CutPrefix(text, "#"); looksLikeRemark {
		return `\043` + rest
	}
	return text
}

func (e fstabEntry) String() string {
	fields := []string{e.source, e.path, e.kind, e.options, e.dump, e.pass}
	for i, field := range fields {
		fields[i] = escapeField(field)
	}
	return strings.Join(fields, " ")
}

// parseFstabLine follows libmount: the last three fields may be missing, and only a line that has all six may go on.
func parseFstabLine(text string) (line fstabLine, ok bool) {
	text, line.broken = strings.CutPrefix(textfile.Bare(text), textfile.BOM)
	line.options, line.dump, line.pass = "defaults", "0", "0"
	count := 0
	for _, into := range []*string{&line.source, &line.path, &line.kind, &line.options, &line.dump, &line.pass} {
		field, rest := textfile.CutField(text)
		if field == "" {
			break
		}
		if field[0] == '#' {
			line.broken = true
			break
		}
		*into, text = mountinfo.Unescape(field), rest
		count++
	}
	if strings.HasPrefix(strings.TrimSpace(text), "#") {
		line.remark = text
	}
	return line, count >= 3
}

// isFor reports whether two entries are about the same thing. Swap has no mount point, so its source tells.
func (e fstabEntry) isFor(wanted fstabEntry) bool {
	samePlace := filepath.Clean(e.path) == filepath.Clean(wanted.path)
	return samePlace && (e.kind != "swap" || wanted.source == "" || sameSpec(e.source, wanted.source))
}

func (l fstabLine) says(wanted fstabEntry) bool {
	return !l.broken && sameSpec(l.source, wanted.source) && l.kind == wanted.kind && l.options == wanted.options &&
		sameNumber(l.dump, wanted.dump) && sameNumber(l.pass, wanted.pass)
}

// sameSpec knows that UUID="x" is UUID=x.
func sameSpec(a, b string) bool {
	tagA, nameA := cutTag(a)
	tagB, nameB := cutTag(b)
	return tagA == tagB && nameA == nameB
}

// cutTag takes a source such as LABEL=data apart. Any other has no tag.
func cutTag(source string) (tag, name string) {
	tag, name, _ = strings.Cut(source, "=")
	if name == "" || !slices.Contains([]string{"UUID", "LABEL", "PARTUUID", "PARTLABEL", "ID"}, tag) {
		return "", source
	}
	return tag, strings.Trim(name, `"'`)
}

func sameNumber(a, b string) bool {
	numberA, errA := strconv.Atoi(a)
	numberB, errB := strconv.Atoi(b)
	return a == b || errA == nil && errB == nil && numberA == numberB
}

// findInFstab returns the first entry for the same thing, which is the one that mount takes.
func findInFstab(text string, wanted fstabEntry) *fstabEntry {
	for written := range strings.Lines(text) {
		if line, ok := parseFstabLine(written); ok && line.isFor(wanted) {
			return &line.fstabEntry
		}
	}
	return nil
}

// editFstab returns the text with the entry, or without it. Others for its mount point go, and every other line stays.
func editFstab(text string, wanted fstabEntry, present bool) string {
	var lines []string
	ending, placed := textfile.Ending(text), false
	for written := range strings.Lines(text) {
		line, ok := parseFstabLine(written)
		switch {
		case !ok || !line.isFor(wanted):
			lines = append(lines, written)
		case !present || placed:
		case line.says(wanted):
			lines = append(lines, written)
			placed = true
		default:
			lines = append(lines, wanted.String()+line.remark+ending)
			placed = true
		}
	}
	if present && !placed {
		lines = append(lines, wanted.String()+ending)
	}
	return textfile.Join(lines, ending)
}

// restoreFstab returns the text with the lines that an earlier text had for an entry, in place of its own.
// Their place matters, since a file system must come before those that are mounted inside it.
func restoreFstab(text, earlier string, wanted fstabEntry) string {
	isWanted := func(written string) bool {
		line, ok := parseFstabLine(written)
		return ok && line.isFor(wanted)
	}
	lines := slices.DeleteFunc(textfile.Lines(text), isWanted)
	at := 0
	for line := range strings.Lines(earlier) {
		if isWanted(line) {
			lines = slices.Insert(lines, at, line)
			at++
		} else if found := slices.Index(lines[at:], line); found >= 0 {
			at += found + 1
		}
	}
	return textfile.Join(lines, textfile.Ending(earlier))
}
