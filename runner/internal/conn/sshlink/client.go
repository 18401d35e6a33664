package sshlink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn/link"
)

const (
	// A host that has been quiet for an interval is asked for a sign of life, and given up after a few more.
	quietInterval  = 8 * time.Second
	quietIntervals = 4
	// sshd allows ten sessions at once, and frees one a moment after its command has ended.
	retryChannel = time.Minute
	logOutGrace  = 2 * time.Second
)

var errClosed = errors.New("the connection was closed")

// client is a link over Go's own SSH.
type client struct {
	origin
	ssh          *ssh.Client
	socket       *socket
	env          []string
	forwardAgent bool
	makeRoom     func(context.Context)
	alive        context.Context //nolint:containedctx // it is the connection's lifetime, and holds why it ended
	end          context.CancelCauseFunc
}

func newClient(conn *ssh.Client, socket *socket, env []string, forwardedAgent string) *client {
	c := &client{ssh: conn, socket: socket, env: env}
	c.alive, c.end = context.WithCancelCause(context.Background())
	// As with OpenSSH, an agent that is not there is not forwarded.
	c.forwardAgent = forwardedAgent != "" && forwardAgent(c.alive, conn, forwardedAgent) == nil
	go func() {
		if err := conn.Wait(); err != nil && !errors.Is(err, io.EOF) {
			c.fail(err)
		}
		c.fail(errors.New("the host closed the connection"))
	}()
	go c.watch(socket)
	return c
}

// watch guards the steps that have no agent to send heartbeats.
func (c *client) watch(socket *socket) {
	ticker := time.NewTicker(quietInterval)
	defer ticker.Stop()
	for quiet := 0; quiet < quietIntervals; {
		select {
		case <-ticker.C:
		case <-c.alive.Done():
			return
		}
		quiet++
		heard := socket.heard.Swap(false)
		if heard {
			quiet = 0
		} else if quiet == 1 {
			go func() { _, _, _ = c.ssh.SendRequest("keepalive@openssh.com", true, nil) }()
		}
	}
	c.fail(fmt.Errorf("the host has not answered for %v", quietIntervals*quietInterval))
}

func (c *client) fail(cause error) {
	c.end(cause)
	_ = c.ssh.Close()
}

func (c *client) Err() error { return context.Cause(c.alive) }
func (c *client) Close()     { c.fail(errClosed) }

// LogOut hangs up, and waits for the host to do so too, which it does as the login's processes exit.
func (c *client) LogOut(ctx context.Context) {
	if conn, ok := c.socket.Conn.(interface{ CloseWrite() error }); ok {
		go func() { _ = conn.CloseWrite() }() // it blocks on a stalled jump host
		awaitEnd(ctx, c.alive)
	}
}

func awaitEnd(ctx, alive context.Context) {
	select {
	case <-alive.Done():
	case <-ctx.Done():
	case <-time.After(logOutGrace):
	}
}

// User is who logged in.
func (c *client) User() string { return c.ssh.User() }

func (c *client) Start(ctx context.Context, command link.Command) (link.Process, error) {
	s, err := retry(ctx, 0, func() (*session, error) {
		s, err := c.openSession(ctx, command.Stderr)
		if _, crowded := errors.AsType[transientError](err); crowded {
			c.makeRoom(ctx)
		}
		return s, err
	})
	if err != nil {
		return nil, &link.UnreachableError{Cause: err}
	}
	asked := time.Now()
	accepted, err := await.Call(ctx, func() (bool, error) {
		c.setUp(s, command.Terminal)
		return s.SendRequest("exec", true, ssh.Marshal(struct{ Line string }{command.Line}))
	})
	s.roundTrip = time.Since(asked)
	switch {
	case ctx.Err() != nil:
		s.Terminate()
		s.Close()
		return nil, context.Cause(ctx)
	case err == nil && !accepted:
		s.Close()
		return nil, link.Unreachablef("the host's sshd refuses to run commands for %s", c.User())
	}
	return s, nil // after an error the command may have run, and Wait says what became of it
}

// setUp asks for no replies, so that it costs no round trip. What a host refuses, it leaves undone.
func (c *client) setUp(s *session, terminal bool) {
	ask := func(name string, payload []byte) { _, _ = s.SendRequest(name, false, payload) }
	if c.forwardAgent {
		ask("auth-agent-req@openssh.com", nil)
	}
	for _, pair := range c.env {
		name, text, _ := strings.Cut(pair, "=")
		ask("env", ssh.Marshal(struct{ Name, Value string }{name, text}))
	}
	if terminal {
		ask("pty-req", ssh.Marshal(struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        string
		}{Term: os.Getenv("TERM"), Modes: "\x00"}))
	}
}

func (c *client) openSession(ctx context.Context, stderr io.Writer) (*session, error) {
	s, err := await.Call(ctx, func() (*session, error) {
		channel, requests, err := c.ssh.OpenChannel("session", nil)
		if err != nil {
			return nil, err
		}
		s := newSession(c, channel, requests, stderr)
		if ctx.Err() != nil {
			s.Close()
		}
		return s, nil
	})
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil, transientError{fmt.Errorf("the host's sshd allows no more sessions; raise its MaxSessions: %w", err), retryChannel}
	} else if err != nil && ctx.Err() == nil {
		c.fail(err)
		return nil, fmt.Errorf("the connection was lost: %w", c.Err())
	}
	return s, err
}
