package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

// pair is a client joined to a served handler.
type pair struct {
	*Client
	socket net.Conn
	served chan error
}

func connect(t *testing.T, handler Handler) pair {
	ours, theirs := net.Pipe()
	p := pair{Client: NewClient(ours, ours), socket: ours, served: make(chan error, 1)}
	go func() { p.served <- Serve(theirs, theirs, handler, func(r Request) bool { return r.Module == "stat" }) }()
	t.Cleanup(func() {
		p.Close()
		_ = ours.Close()
	})
	return p
}

func outcome(err error) *value.Map {
	if err != nil {
		return value.NewMap("msg", err.Error(), "missing", errors.Is(err, fs.ErrNotExist))
	}
	return value.NewMap()
}

// file records what became of a file from Peer.Create.
type file struct {
	bytes.Buffer
	closed, aborted bool
	fault           error
}

func (f *file) Close() error { f.closed = true; return f.fault }
func (f *file) Abort()       { f.aborted = true }
func (f *file) peer() Peer {
	return Peer{Create: func(string) (io.WriteCloser, error) { return f, nil }}
}

// endless counts what is read of it.
type endless struct{ read atomic.Int64 }

func (e *endless) Read(p []byte) (int, error) { e.read.Add(int64(len(p))); return len(p), nil }
func (e *endless) peer() Peer {
	return Peer{Open: func(string) (io.ReadCloser, error) { return io.NopCloser(e), nil }}
}

func TestRequestsRunAtOnce(t *testing.T) {
	const requests = 20
	var arrived, done sync.WaitGroup
	arrived.Add(requests)
	client := connect(t, func(_ context.Context, r Request, _ Peer) *value.Map {
		arrived.Done()
		arrived.Wait()
		return r.Args
	})
	for i := range requests {
		done.Go(func() {
			args := value.NewMap("n", i, "long", strings.Repeat("\xff", i*maxBody/3))
			result, err := client.Run(t.Context(), Request{Args: args}, Peer{})
			assert.NoError(t, err)
			assert.True(t, value.Equal(args, result.Data))
		})
	}
	done.Wait()
}

func TestFilesStreamBothWays(t *testing.T) {
	client := connect(t, func(_ context.Context, _ Request, peer Peer) *value.Map {
		from, err := peer.Open("in")
		if err != nil {
			return outcome(err)
		}
		to, _ := peer.Create("out")
		_, err = io.Copy(to, from)
		return outcome(errors.Join(err, from.Close(), to.Close()))
	})
	run := func(content string, missing error, stored *file) *value.Map {
		peer := stored.peer()
		peer.Open = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), missing }
		result, err := client.Run(t.Context(), Request{}, peer)
		require.NoError(t, err)
		return result.Data
	}
	for _, content := range []string{"", "x", strings.Repeat("0123456", window/2)} {
		stored := &file{}
		assert.Nil(t, run(content, nil, stored).At("msg"))
		assert.True(t, stored.closed && stored.String() == content)
	}
	assert.Equal(t, true, run("", fs.ErrNotExist, &file{}).At("missing"))
	assert.Equal(t, "disk full", run("x", nil, &file{fault: errors.New("disk full")}).At("msg"))

	result, err := client.Run(t.Context(), Request{}, Peer{})
	require.NoError(t, err)
	assert.Equal(t, `the task offers no file named "in"`, result.Data.At("msg"))
}

func TestUnfinishedFileIsAborted(t *testing.T) {
	client := connect(t, func(_ context.Context, _ Request, peer Peer) *value.Map {
		to, _ := peer.Create("out")
		_, err := io.WriteString(to, "half")
		return outcome(err)
	})
	stored := &file{}
	_, err := client.Run(t.Context(), Request{}, stored.peer())
	require.NoError(t, err)
	assert.True(t, stored.aborted && !stored.closed)
}

func TestSlowReaderHoldsTheSenderBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &endless{}
		client := connect(t, func(_ context.Context, _ Request, peer Peer) *value.Map {
			_, err := peer.Open("in")
			time.Sleep(time.Second)
			return outcome(err)
		})
		_, err := client.Run(t.Context(), Request{}, source.peer())
		require.NoError(t, err)
		assert.LessOrEqual(t, source.read.Load(), int64(window+maxBody))
	})
}

func TestLiveOutputComesOnlyIfWanted(t *testing.T) {
	client := connect(t, func(_ context.Context, _ Request, peer Peer) *value.Map {
		if peer.Output != nil {
			peer.Output("out", false)
			peer.Output("err", true)
		}
		return value.NewMap("live", peer.Output != nil)
	})
	var lines []any
	_, err := client.Run(t.Context(), Request{}, Peer{Output: func(line string, stderr bool) { lines = append(lines, line, stderr) }})
	require.NoError(t, err)
	assert.Equal(t, []any{"out", false, "err", true}, lines)
	result, err := client.Run(t.Context(), Request{}, Peer{})
	require.NoError(t, err)
	assert.Equal(t, false, result.Data.At("live"))
}

func TestCancelEndsTheWork(t *testing.T) {
	for _, answers := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan struct{})
		client := connect(t, func(ctx context.Context, _ Request, _ Peer) *value.Map {
			cancel()
			<-ctx.Done()
			close(ended)
			return value.NewMap("changed", true)
		})
		result, err := client.Run(ctx, Request{AnswersCancel: answers}, Peer{})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, answers, result.Data.Has("changed"))
		<-ended
		assert.NoError(t, client.Err())
	}
}

func TestLossBreaksTransfersAndCancelsNothing(t *testing.T) {
	var client pair
	var copied, cancelled error
	client = connect(t, func(ctx context.Context, _ Request, peer Peer) *value.Map {
		from, _ := peer.Open("in")
		_ = client.socket.Close()
		_, copied = io.Copy(io.Discard, from)
		cancelled = ctx.Err()
		return value.NewMap()
	})
	_, err := client.Run(t.Context(), Request{}, (&endless{}).peer())
	lost, ok := errors.AsType[*LostError](err)
	require.True(t, ok && lost.Sent)
	require.NoError(t, <-client.served)
	require.Error(t, copied, "part of a file must not pass for the whole")
	require.NoError(t, cancelled)

	_, err = client.Run(t.Context(), Request{}, Peer{})
	lost, ok = errors.AsType[*LostError](err)
	assert.True(t, ok && !lost.Sent)
}

func TestQuietWorkIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, func(context.Context, Request, Peer) *value.Map {
			time.Sleep(time.Hour)
			return value.NewMap()
		})
		_, err := client.Run(t.Context(), Request{}, Peer{})
		assert.NoError(t, err)
	})
}

func TestSilenceEndsBothSides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent, other := io.Pipe()
		defer func() { _ = other.Close() }()
		_, err := NewClient(silent, io.Discard).Run(t.Context(), Request{}, Peer{})
		require.ErrorIs(t, err, ErrSilent)
		assert.NoError(t, Serve(silent, io.Discard, nil, nil))
	})
}

func TestRequestThatALeavingAgentNeverBeganIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent, other := io.Pipe()
		from, to := io.Pipe()
		defer func() { _, _ = other.Close(), to.Close() }()
		go func() { _ = Serve(silent, to, nil, nil) }()
		_, err := NewClient(from, io.Discard).Run(t.Context(), Request{}, Peer{})
		lost, ok := errors.AsType[*LostError](err)
		assert.True(t, ok && !lost.Sent, "%v", err)
	})
}

func TestAgentDoesNotOutstayTheControllerToRead(t *testing.T) {
	var client pair
	client = connect(t, func(context.Context, Request, Peer) *value.Map {
		_ = client.socket.Close()
		<-t.Context().Done()
		return value.NewMap()
	})
	_, err := client.Run(t.Context(), Request{Module: "stat"}, Peer{})
	require.Error(t, err)
	assert.NoError(t, <-client.served)
}

func TestLateHeartbeatIsOverdue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent, other := io.Pipe()
		defer func() { _ = other.Close() }()
		live, dead := connect(t, nil), NewClient(silent, io.Discard)
		time.Sleep(2*beatInterval - time.Second)
		assert.False(t, live.Overdue())
		assert.True(t, dead.Overdue())
	})
}

func TestBrokenRepliesAreRefused(t *testing.T) {
	for name, reply := range map[string][]byte{
		"text":             []byte("Welcome to this machine\n"),
		"a list as result": frame{kindMessage, 1, []byte{tagList, 0}}.encode(),
		"a cancel":         frame{kindCancel, 1, nil}.encode(),
		"a nameless file":  frame{kindOpen, 1, nil}.encode(),
	} {
		_, err := replying(reply).Run(t.Context(), Request{}, Peer{})
		assert.ErrorIs(t, err, ErrProtocol, name)
	}
	flooded := newStream(t.Context(), nil)
	require.NoError(t, flooded.accept(frame{kind: kindData, body: make([]byte, window)}))
	assert.Error(t, flooded.accept(frame{kind: kindData, body: []byte{0}}))
}

func TestARequestThatWasNeverSentIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fromAgent, agentOut := io.Pipe()
		agentIn, toAgent := io.Pipe()
		client := NewClient(fromAgent, toAgent)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait() // nothing reads the request yet
			cancel()
			synctest.Wait()
			_, _ = io.Copy(io.Discard, agentIn)
		}()
		began := time.Now()
		_, err := client.Run(ctx, Request{Payload: make([]byte, 8<<20)}, Peer{})
		require.ErrorIs(t, err, context.Canceled)
		assert.Zero(t, time.Since(began))
		client.Close()
		require.NoError(t, errors.Join(agentOut.Close(), toAgent.Close()))
	})
}
