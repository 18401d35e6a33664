package packages

import (
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

// parseSourceLine returns a line's source with single blanks, even if it is commented out; or "".
func parseSourceLine(line string) (source string, enabled bool) {
	line, disabled := strings.CutPrefix(strings.TrimSpace(line), "#")
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) == 0 || words[0] != "deb" && words[0] != "deb-src" {
		return "", false
	}
	return strings.Join(words, " "), !disabled
}

// sourceLine is a source, as parseSourceLine gives it.
type sourceLine string

func (s sourceLine) isActiveOn(line string) bool {
	found, enabled := parseSourceLine(line)
	return found == string(s) && enabled
}

func (s sourceLine) isCommentOn(line string) bool {
	found, enabled := parseSourceLine(line)
	return found == string(s) && !enabled
}

// edit returns a file's text with the source in force, or without it.
func (s sourceLine) edit(text string, present bool) string {
	lines := machine.Lines(text)
	commented := slices.IndexFunc(lines, s.isCommentOn)
	switch {
	case slices.ContainsFunc(lines, s.isActiveOn) == present:
		return text
	case !present:
		lines = slices.DeleteFunc(lines, s.isActiveOn)
	case commented >= 0:
		lines[commented] = strings.TrimLeft(lines[commented], "# \t")
	default:
		lines = append(lines, string(s))
	}
	return machine.Text(lines)
}
