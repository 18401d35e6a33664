package lookups

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unicode"

	"hoist/runner/internal/template"
	"hoist/runner/internal/value"
)

func init() {
	commandLookup("pipe", func(output string) []any { return []any{strings.TrimRightFunc(output, unicode.IsSpace)} })
	commandLookup("lines", func(output string) []any { return value.Strings(splitLines(output)).Items })
}

func commandLookup(name string, read func(output string) []any) {
	template.RegisterLookup(name, func(c *call) (items []any, err error) {
		for _, term := range c.Terms {
			command := exec.Command("/bin/sh", "-c", value.Str(term))
			command.Dir, command.Stderr = playbookFolder(c), os.Stderr
			output, err := command.Output()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return nil, fmt.Errorf("lookup_plugin.%s(%s) returned %d", name, value.Str(term), exit.ExitCode())
			} else if err != nil {
				return nil, err
			}
			items = append(items, read(string(output))...)
		}
		return items, nil
	})
}

// splitLines splits at the three kinds of line end.
func splitLines(text string) (lines []string) {
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}
