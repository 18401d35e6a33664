package fsutil

import (
	"fmt"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
)

// CheckValidate refuses a `validate` command that has no place for the file.
func CheckValidate(command string) error {
	if command != "" && !strings.Contains(command, "%s") {
		return fmt.Errorf("validate must contain %%s: %s", command)
	}
	return nil
}

func (w *replacement) validate() error {
	argv, err := shell.Split(w.Validate)
	if err != nil {
		return fmt.Errorf("cannot read the validate command: %w", err)
	}
	placeholders := strings.NewReplacer("%s", w.temp, "%%", "%")
	for i, word := range argv {
		argv[i] = placeholders.Replace(w.call.ExpandPath(word))
	}
	if _, err := w.call.Must(host.Command{Argv: argv, Effect: "validates " + w.path + " with a command"}); err != nil {
		return &ValidationError{err}
	}
	return nil
}

// ValidationError says that the `validate` command rejected the new content.
type ValidationError struct{ Cause error }

func (e *ValidationError) Error() string { return "failed to validate: " + e.Cause.Error() }
func (e *ValidationError) Unwrap() error { return e.Cause }
