// Package link is the least that hoist needs of a host: a way to start a command there.
package link

import (
	"context"
	"fmt"
	"io"
	"time"
)

// Link starts commands on one host. It is safe for concurrent use.
type Link interface {
	// Start returns before the command is known to run. With an error, it has not run.
	Start(ctx context.Context, command Command) (Process, error)
	// Err is nil until the link is lost or closed.
	Err() error
	Close()
}

// Login is a link that has logged in through sshd.
type Login interface {
	// User is who logged in. It is empty where only a wrapper of ssh knows.
	User() string
	// Address is the same for logins that reach one port by one way. It is empty where only a wrapper of ssh knows.
	Address() string
	// LogOut waits a moment for the host to end the login. The link must still be closed.
	LogOut(ctx context.Context)
	// Persists returns how long ssh would keep the connection while it is idle.
	Persists() time.Duration
	// Moved reports whether a new login would go by other settings, or to another address.
	Moved(ctx context.Context) bool
}

// Command is a line for the login shell.
type Command struct {
	Line string
	// Terminal asks for a pty, where the link has one to give. Stderr then comes with stdout.
	Terminal bool
	// Stderr must not block.
	Stderr io.Writer
}

// Process is a running command: reading gives its stdout, and writing feeds its stdin.
type Process interface {
	io.ReadWriter
	// CloseWrite ends stdin.
	CloseWrite() error
	// Wait returns the exit status once stderr has been delivered. A lost link gives an *UnreachableError.
	Wait(ctx context.Context) (int, error)
	// Terminate asks the command to end.
	Terminate()
	// Close lets go of the command, which sees its streams end. It does not block.
	Close()
}

// Timed is a Process that knows how far away it is.
type Timed interface {
	// RoundTrip is how long the host took to accept the command.
	RoundTrip() time.Duration
}

// UnreachableError says that a host could not be reached, or was lost.
type UnreachableError struct{ Cause error }

func (e *UnreachableError) Error() string { return e.Cause.Error() }
func (e *UnreachableError) Unwrap() error { return e.Cause }

// Unreachablef makes an *UnreachableError. It understands %w.
func Unreachablef(format string, args ...any) error {
	return &UnreachableError{Cause: fmt.Errorf(format, args...)}
}
