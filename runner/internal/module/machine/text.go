package machine

import (
	"fmt"
	"strings"
)

// Lines cuts text into lines, without their newlines.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// Text is the reverse of Lines.
func Text(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// CheckName refuses a name that a program would take for an option, or that would break the line it is written on.
func CheckName(parameter, name string) error {
	if name == "" || name[0] == '-' || strings.ContainsAny(name, "\r\n\x00") {
		return fmt.Errorf("%q is not valid for '%s': it must be one line, not empty, and not start with a dash", name, parameter)
	}
	return nil
}

// Names trims each name, drops the empty ones and checks the rest.
func Names(parameter string, names []string) ([]string, error) {
	var kept []string
	for _, name := range names {
		name = strings.TrimSpace(name)
		if name == "" {
			continue
		}
		if err := CheckName(parameter, name); err != nil {
			return nil, err
		}
		kept = append(kept, name)
	}
	return kept, nil
}
