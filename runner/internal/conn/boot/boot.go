// Package boot starts the agent on a host, as any user, and delivers it first if the host lacks it.
//
// One command does it all, so a cached agent is one round trip away with or without become.
// Each user writes its own copy, in a folder that only it and root can change.
package boot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/conn/become"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

// Each failed attempt rules something out, so this many is enough for every folder.
const maxAttempts = 12

// A refusal from sudo quotes the whole script.
const maxSaid = 16 << 10

// Spec says where and as whom to start an agent.
type Spec struct {
	Link link.Link
	// Local says that the host is the controller, where this executable can serve.
	Local bool
	// SSH says that sshd starts the commands, so that its configuration shapes the agent.
	SSH       bool
	LoginUser string
	Become    become.Method
	// Guest says that the become user is not an administrator.
	Guest bool
	// Shell is the POSIX shell that starts the agent.
	Shell string
	// Prefix is shell text that runs first, as the login user.
	Prefix string
	// The cache goes in Folder if that is set, else in the user's home or one of SystemFolders.
	Folder        string
	SystemFolders []string
	// Uploads bounds how many hosts are sent the agent at once.
	Uploads *link.Turns
	// StepTimeout is how long any one step may take.
	StepTimeout time.Duration
}

// launch is what the attempts to start one agent have learnt.
type launch struct {
	Spec
	terminal bool // become needs one
	fresh    bool // the cached agent does not start
	spoiled  []string
	refusals []string
}

// errTryAgain ends an attempt that has changed what the next will do.
var errTryAgain = errors.New("the agent did not start")

// Start returns an agent that is ready for requests.
func Start(ctx context.Context, spec Spec) (*Agent, error) {
	l := &launch{Spec: spec}
	for range maxAttempts {
		agent, err := l.try(ctx)
		if errors.Is(err, become.ErrNeedsTerminal) && !l.terminal {
			l.terminal = true
		} else if !errors.Is(err, errTryAgain) {
			return agent, err
		}
	}
	return nil, l.nowhere()
}

func (l *launch) refuse(reason string) {
	if !slices.Contains(l.refusals, reason) {
		l.refusals = append(l.refusals, reason)
	}
}

func (l *launch) nowhere() error {
	return &diag.Error{
		Msg:  "no folder on the host can hold and run the agent: " + strings.Join(l.refusals, "; "),
		Hint: "Set ansible_remote_tmp to a folder that the user can write to and that is not mounted noexec.",
	}
}

// attempt is one run of boot.sh.
type attempt struct {
	*launch
	become.Dialogue
	token    string
	deadline *time.Timer
	// The folder whose agent is being started, and whether that was there already.
	folder string
	cached bool
	// hasTurn is set once the attempt may send the agent.
	hasTurn bool
	// unsent is the rest of the agent that is on its way.
	unsent *io.SectionReader
	outset wire.Outset
}

func (l *launch) try(ctx context.Context) (*Agent, error) {
	a := &attempt{launch: l, token: become.NewToken()}
	a.Said.Limit = maxSaid
	line, err := l.commandLine(a.token)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	if err := a.Begin(ctx, l.Link, link.Command{Line: l.Prefix + line}, l.Become, a.token, abort); err != nil {
		return nil, err
	}
	a.deadline = time.AfterFunc(l.StepTimeout, func() {
		abort(link.Unreachablef("%s", a.Stalled(int(l.StepTimeout.Seconds()))))
	})
	defer a.deadline.Stop()
	if _, err := await.Call(ctx, func() (struct{}, error) { return struct{}{}, a.follow(ctx) }); err != nil {
		a.Close()
		return nil, err
	}
	a.Said.Reset()
	return newAgent(&a.Dialogue, a.outset, l.terminal), nil
}

// follow acts on the script's reports until the agent is ready.
func (a *attempt) follow(ctx context.Context) error {
	for {
		report, detail, err := a.Next()
		if err != nil {
			return a.ended(ctx, err)
		}
		a.progress(ctx)
		switch report {
		case become.Granted:
			if a.typed() && !a.Answered() {
				_, _ = io.WriteString(a, "\n") // in place of the password; Next sees a command that has gone
			}
		case reportCached:
			a.folder, a.cached = detail, true
		case reportNeed:
			err = a.deliver(ctx, detail)
		case reportStored:
			a.sendPiece(ctx, "")
		case reportRefused:
			a.refuse(detail)
		case reportNowhere:
			err = a.nowhere()
		case wire.Ready:
			a.folder = ""
			if !a.Pending() {
				a.outset, err = wire.ParseOutset(detail)
				return err
			}
		}
		if err != nil {
			return err
		}
	}
}

func (a *attempt) progress(ctx context.Context) {
	if ctx.Err() == nil {
		a.deadline.Reset(a.StepTimeout)
	}
}

// ended works out why the command's output stopped before the agent was ready.
func (a *attempt) ended(ctx context.Context, cause error) error {
	if !errors.Is(cause, io.EOF) {
		return cause
	}
	status, err := a.Wait(ctx)
	switch {
	case err != nil:
		return err
	case a.folder != "" && a.cached:
		a.fresh = true
		return errTryAgain
	case a.folder != "":
		a.spoiled = append(a.spoiled, a.folder)
		a.refuse(a.Said.Explain(a.folder))
		return errTryAgain
	case a.Pending():
		return a.Refusal(ctx, status, a.Link, a.terminal)
	}
	message := a.Said.Explain(fmt.Sprintf("the shell ended with status %d before the agent started", status))
	if a.Become.Name == "" && !a.Local {
		return link.Unreachablef("%s", message)
	}
	return errors.New(message)
}
