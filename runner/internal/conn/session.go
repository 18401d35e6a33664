// Package conn reaches hosts. A connector opens a link to one, and the pool runs the agent and become over that.
package conn

import (
	"context"
	"io"

	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

// Keywords are a task's rendered connection keywords. A zero field was not set.
type Keywords struct {
	Connection, RemoteUser                           string
	Port                                             int
	Become                                           *bool
	BecomeUser, BecomeMethod, BecomeFlags, BecomeExe string
	// Dir is the playbook's folder, in which work on the controller starts.
	Dir string
}

// Variables returns one of a host's variables, rendered.
type Variables func(name string) (v any, defined bool, err error)

// Endpoint says where, and as whom, a session's work runs.
type Endpoint struct {
	// Connection is the connector's own name, whichever alias chose it.
	Connection string
	// Local says that the host is the controller.
	Local bool
	// User and Port are zero where they are left to ssh's own configuration.
	Address, User string
	Port          int
	// BecomeUser is empty without become.
	BecomeUser string
	// PlainSudo says that the user is become by sudo, with its usual flags.
	PlainSudo bool
}

// Session runs work on one host as one user. It connects on first need, and again after a loss.
// Cancelling a call's context ends its work on the host.
type Session interface {
	Endpoint() Endpoint
	// Run runs a module. A module's own failure is a reply, not an error. The reply's data is plain.
	Run(ctx context.Context, request wire.Request, peer wire.Peer) (wire.Reply, error)
	// Raw runs a command line with no agent, under become if the session has it.
	Raw(ctx context.Context, command string, stdin io.Reader) (RawOutput, error)
	// NoteChange says that a task may have changed the host, even if no result of Run showed it.
	NoteChange(controllerToo bool)
	// Reset closes the host's connection.
	Reset()
}

// RawOutput is how a raw command ended.
type RawOutput struct {
	RC             int
	Stdout, Stderr string
}

// UnreachableError says that a host could not be reached, or was lost.
type UnreachableError = link.UnreachableError
