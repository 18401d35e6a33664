package sshlink

import (
	"context"
	"io"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn/link"
)

// session is one command on a client.
type session struct {
	ssh.Channel
	client *client
	ended  chan struct{}
	status *int // nil if the host never told it

	roundTrip time.Duration
}

func newSession(c *client, channel ssh.Channel, requests <-chan *ssh.Request, stderr io.Writer) *session {
	s := &session{Channel: channel, client: c, ended: make(chan struct{})}
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.CopyBuffer(stderr, channel.Stderr(), make([]byte, 1024)) // it ends with the channel
	}()
	go func() {
		defer close(s.ended)
		for request := range requests {
			s.note(request)
		}
		<-copied
	}()
	return s
}

func (s *session) note(request *ssh.Request) {
	var exit struct{ Status uint32 }
	var killed struct {
		Signal string
		Rest   []byte `ssh:"rest"`
	}
	switch {
	case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
		s.status = new(int(exit.Status))
	case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &killed) == nil:
		s.status = new(128 + int(unix.SignalNum("SIG"+killed.Signal)))
	}
	_ = request.Reply(false, nil)
}

func (s *session) RoundTrip() time.Duration { return s.roundTrip }

func (s *session) Wait(ctx context.Context) (int, error) {
	select {
	case <-s.ended:
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	if s.status != nil {
		return *s.status, nil
	}
	// Channels close a moment before their connection is known to have.
	if lost := await.Sleep(s.client.alive, 500*time.Millisecond); lost != nil {
		return 0, &link.UnreachableError{Cause: lost}
	}
	return 0, link.Unreachablef("the host ended the command and gave no status")
}

// Terminate waits only a moment, because on a stalled connection a write blocks.
func (s *session) Terminate() {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_, _ = await.Call(ctx, func() (bool, error) {
		return s.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{"TERM"}))
	})
}

func (s *session) Close() { go func() { _ = s.Channel.Close() }() }
