package system

import (
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

const untried = "Tested against a stand-in for its program, and not tried on a real system."

// setting is a value that a file holds, either alone or as a shell variable.
type setting struct {
	path, variable string
	quoted         bool
}

func (s setting) isOn(line string) bool {
	line = strings.TrimSpace(line)
	if s.variable == "" {
		return line != "" && line[0] != '#'
	}
	name, _, ok := strings.Cut(line, "=")
	return ok && strings.TrimSpace(name) == s.variable
}

// get returns "" where the value, or the file, is missing.
func (s setting) get(h *machine.Host) string {
	text, _ := h.Read(s.path)
	lines := machine.Lines(text)
	at := slices.IndexFunc(lines, s.isOn)
	if at < 0 {
		return ""
	}
	if s.variable != "" {
		_, lines[at], _ = strings.Cut(lines[at], "=")
	}
	return strings.Trim(lines[at], " \t\r\"'")
}

func (s setting) set(h *machine.Host, line string) error {
	if s.quoted {
		line = `"` + line + `"`
	}
	if s.variable != "" {
		line = s.variable + "=" + line
	}
	return h.Rewrite(s.path, func(text string) (string, error) {
		lines := machine.Lines(text)
		at := slices.IndexFunc(lines, s.isOn)
		if at < 0 {
			at = len(lines)
		}
		return machine.Text(slices.Insert(slices.DeleteFunc(lines, s.isOn), at, line)), nil
	})
}
