package conn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn/become"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/protocol/wire"
)

func (s *session) Raw(ctx context.Context, command string, stdin io.Reader) (RawOutput, error) {
	return withLink(ctx, s, task{began: time.Now()}, func(c *connection, via link.Link) (RawOutput, error) {
		defer s.pool.beginActivity(c.likelySystem())()
		defer s.NoteChange(false)
		// A terminal would garble the input.
		return s.raw(ctx, via, link.Command{Line: command, Terminal: s.terminal && stdin == nil}, stdin)
	})
}

func (s *session) raw(ctx context.Context, via link.Link, command link.Command, stdin io.Reader) (out RawOutput, err error) {
	method, token := s.identity.become, become.NewToken()
	if method.Name != "" {
		command.Line, err = method.Wrap(s.identity.shell, command.Line, token)
		if err != nil {
			return out, err
		}
	}
	command.Line = s.identity.start.prefix() + command.Line
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	d := &become.Dialogue{Said: link.Tail{Limit: wire.MaxMessage}}
	if err := d.Begin(ctx, via, command, method, token, abort); err != nil && via.Err() != nil {
		return out, notStartedError{err}
	} else if err != nil {
		return out, err
	}
	defer d.Close()
	stalled := time.AfterFunc(s.stepTimeout(), func() {
		if d.Pending() {
			abort(link.Unreachablef("%s", d.Stalled(int(s.stepTimeout().Seconds()))))
		}
	})
	defer stalled.Stop()

	out, err = await.Call(ctx, func() (RawOutput, error) {
		if err := awaitGranted(ctx, d, via, command.Terminal); err != nil {
			return RawOutput{}, err
		}
		if !command.Terminal {
			go feed(d, stdin, abort)
		}
		return collect(ctx, d)
	})
	if err != nil {
		d.Terminate()
	}
	return out, err
}

func awaitGranted(ctx context.Context, d *become.Dialogue, via link.Link, terminal bool) error {
	for d.Pending() {
		_, _, err := d.Next()
		if errors.Is(err, io.EOF) {
			var status int
			status, err = d.Wait(ctx)
			if err == nil {
				err = d.Refusal(ctx, status, via, terminal)
			}
		}
		if err != nil {
			return err
		}
		if terminal {
			d.Said.Reset() // it holds only what the terminal showed before the command started
		}
	}
	return nil
}

// feed ends the command if its input cannot be read, so that it does not take a part for the whole.
func feed(process link.Process, stdin io.Reader, abort context.CancelCauseFunc) {
	for buffer := make([]byte, 32<<10); stdin != nil; {
		n, err := stdin.Read(buffer)
		if _, gone := process.Write(buffer[:n]); gone != nil || errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			abort(fmt.Errorf("reading the command's input: %w", err))
			return
		}
	}
	_ = process.CloseWrite() // the command may have ended first
}

func collect(ctx context.Context, d *become.Dialogue) (RawOutput, error) {
	var stdout strings.Builder
	if _, err := io.Copy(&stdout, io.LimitReader(d, wire.MaxMessage+1)); err != nil {
		return RawOutput{}, err
	}
	if stdout.Len() > wire.MaxMessage {
		return RawOutput{}, fmt.Errorf("the command printed more than %d MB", wire.MaxMessage>>20)
	}
	status, err := d.Wait(ctx)
	return RawOutput{RC: status, Stdout: stdout.String(), Stderr: d.Said.String()}, err
}
