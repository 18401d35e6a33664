package puppet

import (
	"strings"

	"hoist/runner/internal/module"
)

func readConsole(stderr string) (warnings, errors []string) {
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if text, ok := strings.CutPrefix(line, "Warning: "); ok {
			warnings = append(warnings, text)
		} else if strings.HasPrefix(line, "Error: ") {
			errors = append(errors, line)
		}
	}
	return warnings, errors
}

// lastWords are all there is of a program that failed before Puppet's log began.
func lastWords(out module.Output) []string {
	said := strings.TrimSpace(out.Stdout + "\n" + out.Stderr)
	if said == "" {
		return nil
	}
	return []string{said[strings.LastIndexByte(said, '\n')+1:]}
}
