package boot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hoist/runner/internal/conn/become"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

const (
	exitGrace = 2 * time.Second
	// Go ends a program that has crashed with this status.
	statusCrashed = 2
)

// Agent is a running agent.
type Agent struct {
	*wire.Client
	process *become.Dialogue

	// Ready is when it started, and LastChange when a file that shapes a session had last changed, both by this machine's clock.
	Ready, LastChange time.Time
	// SudoMayLimit says that sudo may end it after a time, and Terminal that become needed one.
	SudoMayLimit, Terminal bool
	// Unwatched is where it would not see a change that puts it out of date.
	Unwatched wire.Reach
	// System is the same for all agents of one running system.
	System string
}

func newAgent(process *become.Dialogue, outset wire.Outset, terminal bool) *Agent {
	now := time.Now()
	return &Agent{
		Client: wire.NewClient(process, process), process: process,
		Ready: now, LastChange: now.Add(-outset.Unchanged), SudoMayLimit: outset.SudoMayLimit, Terminal: terminal,
		Unwatched: outset.Unwatched, System: outset.System,
	}
}

// Close lets the agent go. It exits when its running commands have finished.
func (a *Agent) Close() {
	a.Client.Close()
	a.process.Close()
}

// Stop closes an idle agent, and waits until its process has gone.
func (a *Agent) Stop(ctx context.Context) {
	defer a.Close()
	ctx, cancel := context.WithTimeout(ctx, exitGrace)
	defer cancel()
	go func() { _ = a.process.CloseWrite() }() // it may block until Close
	_, _ = a.process.Wait(ctx)
}

// Explain says why the agent was lost during a task. Unless the agent itself is at fault, the host is unreachable.
func (a *Agent) Explain(ctx context.Context, lost error) error {
	const during = "the connection was lost during the task, which may or may not have finished"
	switch {
	case errors.Is(lost, wire.ErrProtocol):
		return errors.New(lost.Error())
	case errors.Is(lost, wire.ErrSilent):
		return link.Unreachablef("%s: %w", during, lost)
	}
	ctx, cancel := context.WithTimeout(ctx, exitGrace)
	defer cancel()
	status, err := a.process.Wait(ctx)
	switch {
	case ctx.Err() != nil:
		return link.Unreachablef("%s", during)
	case err != nil:
		return link.Unreachablef("%s: %w", during, err)
	case status == statusCrashed:
		return errors.New(a.process.Said.Explain("the agent crashed during the task"))
	}
	return link.Unreachablef("%s", a.process.Said.Explain(fmt.Sprintf("%s: the agent ended with status %d", during, status)))
}
