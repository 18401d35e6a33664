package lookups

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unicode"

	"hoist/runner/internal/base/proctree"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	commandLookup("pipe", func(output string) []any { return []any{strings.TrimRightFunc(output, unicode.IsSpace)} })
	commandLookup("lines", func(output string) []any { return value.Strings(splitLines(output)).Items })
}

func commandLookup(name string, read func(output string) []any) {
	template.RegisterLookup(name, func(c *call) (items []any, err error) {
		for _, term := range c.Terms {
			output, err := runCommand(c, value.Str(term))
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return nil, fmt.Errorf("lookup_plugin.%s(%s) returned %d", name, value.Str(term), exit.ExitCode())
			} else if err != nil {
				return nil, err
			}
			items = append(items, read(string(output))...)
		}
		return items, nil
	}, template.Acts)
}

func runCommand(c *call, line string) (output []byte, err error) {
	command := exec.Command("/bin/sh", "-c", line)
	command.Dir, command.Stderr = c.Templar.PlaybookFolder(), os.Stderr
	err = c.Templar.Bounded(func(ctx context.Context, _ template.Limits) (err error) {
		output, err = proctree.Output(ctx, command, jinja.MaxText)
		return err
	})
	return output, err
}

// splitLines splits at the three kinds of line end.
func splitLines(text string) (lines []string) {
	for line := range strings.Lines(value.UnixNewlines(text)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}
