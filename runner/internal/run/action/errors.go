package action

import (
	"errors"

	"hoist/runner/internal/conn"
)

// IsUnreachable reports whether an error loses the host, where any other fails the task.
func IsUnreachable(err error) bool {
	_, lost := errors.AsType[*conn.UnreachableError](err)
	return lost
}

// StuckError is the end of a context, from work that knows where it was at that time.
type StuckError struct {
	Cause error
	// Where continues the cause's sentence, as ", at plugin.py:7" does.
	Where string
}

func (e *StuckError) Error() string { return e.Cause.Error() + e.Where }
func (e *StuckError) Unwrap() error { return e.Cause }
