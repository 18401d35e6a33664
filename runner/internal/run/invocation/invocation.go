// Package invocation holds what one command, or one call of the public API, opens: its configuration, its output,
// the user's Python plugins and its project. Nothing else puts those together.
package invocation

import (
	"cmp"
	"context"
	"io"
	"os"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/run/engine"
	"hoist/runner/internal/run/python"
)

// ExitInterrupted is the status of a command that was cancelled.
const ExitInterrupted = engine.ExitInterrupted

// Invocation can report a fault from its zero value on. All else needs LoadConfig first. Finish ends it.
type Invocation struct {
	// Verbosity counts -v. LoadConfig adds the configuration's.
	Verbosity int
	// Output takes the place of both of the process's streams, unless it is nil.
	Output io.Writer
	// Sinks get every event, masked.
	Sinks []event.Sink
	// ReturnsErrors keeps Finish from reporting what it returns.
	ReturnsErrors bool

	Config  *config.Config
	Secrets secret.Set

	stream *stream.Stream
	python *python.Runtime
}

// LoadConfig reads the named file, or else the ansible.cfg that it finds.
func (inv *Invocation) LoadConfig(file string) (err error) {
	if file == "" {
		inv.Config, err = config.Load()
	} else {
		inv.Config, err = config.Read(file, os.LookupEnv)
	}
	if err != nil {
		return err
	}
	inv.Verbosity += inv.Config.Verbosity
	return nil
}

// close ends the output, and then the Python that its callbacks run in.
func (inv *Invocation) close() error {
	if inv.python != nil {
		defer inv.python.Close()
	}
	open := inv.stream
	if open == nil {
		return nil
	}
	inv.stream = nil
	return open.Close()
}

// Finish reports err, closes all that was opened, and reports any fault in that.
// It returns the exit status, which is status if there is neither, and the first of the two.
func (inv *Invocation) Finish(ctx context.Context, status int, err error) (int, error) {
	switch {
	case err == nil:
	case ctx.Err() != nil:
		inv.fail(&diag.Error{Msg: "User interrupted execution"})
		status = ExitInterrupted
	default:
		inv.fail(err)
		status = diag.ExitCode(err)
	}
	closeErr := inv.close()
	if closeErr != nil {
		inv.fail(closeErr)
		status = max(status, 1)
	}
	return status, cmp.Or(err, closeErr)
}
