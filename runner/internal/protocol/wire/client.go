package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"hoist/runner/internal/base/value"
)

// How long a cancelled call waits to hear that its work has ended, and how long for a result that is wanted.
// The engine gives up on an interrupted task after three seconds.
const (
	cancelGrace = 2 * time.Second
	answerGrace = 2750 * time.Millisecond
)

// ErrDeclined says that the agent ran none of a request, because it is no longer current.
var ErrDeclined = errors.New("the agent declined the task")

// LostError says that the connection ended before a request's result came.
type LostError struct {
	Cause error
	// Sent is false if the agent cannot have seen the request, which makes it safe to send again.
	Sent bool
}

func (e *LostError) Error() string { return e.Cause.Error() }
func (e *LostError) Unwrap() error { return e.Cause }

// Client is the controller's side of a connection to an agent. It is safe for concurrent use.
type Client struct {
	conn    *conn
	calls   table[call]
	streams table[stream]
}

// call is a request that awaits its result.
type call struct {
	ctx    context.Context //nolint:containedctx // ends the call's transfers
	peer   Peer
	reply  strings.Builder
	result chan *value.Map // nil is sent for a request that was declined

	answersCancel bool

	mu        sync.Mutex // held while the peer takes a line
	open      int
	transfers sync.WaitGroup
}

// NewClient speaks to an agent over its output and input. The caller closes both once Done.
func NewClient(from io.Reader, to io.Writer) *Client {
	c := &Client{}
	c.conn = newConn(from, to, func(c *conn, beats int32) {
		if beats > agentBeats {
			c.fail(ErrSilent)
		}
	})
	go c.conn.read(c.handle)
	return c
}

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.conn.alive.Done() }

// Err says why the connection ended, and is nil until then.
func (c *Client) Err() error { return context.Cause(c.conn.alive) }

// Overdue reports whether the agent's heartbeat is late.
func (c *Client) Overdue() bool {
	return time.Since(c.conn.began)-time.Duration(c.conn.heard.Load()) > beatInterval*3/2
}

// Close ends the connection. The agent lets its running commands finish.
func (c *Client) Close() { c.conn.fail(errClosed) }

// Run sends a request and waits for its result. The peer is not used after it returns.
func (c *Client) Run(ctx context.Context, request Request, peer Peer) (Reply, error) {
	if err := ctx.Err(); err != nil {
		return Reply{}, err
	}
	request.Live = peer.Output != nil
	message, err := EncodeRequest(request)
	if err != nil {
		return Reply{}, err
	}
	callCtx, end := context.WithCancel(ctx)
	pending := &call{ctx: callCtx, peer: peer, result: make(chan *value.Map, 1), answersCancel: request.AnswersCancel}
	id := c.calls.add(pending)
	defer func() {
		c.calls.remove(id)
		pending.mu.Lock()
		end()
		pending.mu.Unlock()
		pending.transfers.Wait()
	}()

	err = c.conn.sendMessage(ctx, id, message)
	if err != nil && ctx.Err() != nil {
		c.withdraw(id)
		return Reply{}, ctx.Err()
	}
	if err != nil {
		return Reply{}, &LostError{Cause: err}
	}
	return c.await(ctx, id, pending)
}

func (c *Client) await(ctx context.Context, id uint32, pending *call) (Reply, error) {
	select {
	case result := <-pending.result:
		return unlessDeclined(result)
	case <-ctx.Done():
		return c.cancel(id, pending), ctx.Err()
	case <-c.Done():
	}
	select {
	case result := <-pending.result:
		return unlessDeclined(result)
	default:
		return Reply{}, &LostError{Cause: c.Err(), Sent: !errors.Is(c.Err(), errLeft)}
	}
}

func unlessDeclined(result *value.Map) (Reply, error) {
	if result == nil {
		return Reply{}, ErrDeclined
	}
	return ReadReply(result), nil
}

// withdraw has the agent forget a request of which it has at most a part. No result will come.
func (c *Client) withdraw(id uint32) {
	ctx, stop := context.WithTimeout(c.conn.alive, cancelGrace)
	defer stop()
	_ = c.conn.send(ctx, kindCancel, id, nil) // a lost connection forgets it too
}

// cancel returns the result of a request that answers a cancellation, if that comes in time.
func (c *Client) cancel(id uint32, pending *call) Reply {
	grace := cancelGrace
	if pending.answersCancel {
		grace = answerGrace
	}
	ctx, stop := context.WithTimeout(c.conn.alive, grace)
	defer stop()
	if c.conn.send(ctx, kindCancel, id, nil) != nil {
		return Reply{}
	}
	select {
	case result := <-pending.result:
		if pending.answersCancel {
			return ReadReply(result)
		}
	case <-ctx.Done():
	}
	return Reply{}
}

// handle drops the frames of a call or stream that has ended, because they may have been on their way.
func (c *Client) handle(f frame) error {
	switch f.kind {
	case kindLeft:
		c.conn.fail(errLeft)
	case kindPart, kindMessage, kindDeclined, kindStdout, kindStderr:
		if pending := c.calls.get(f.id); pending != nil {
			return pending.accept(f)
		}
	case kindOpen, kindCreate:
		return c.startTransfer(f)
	case kindData, kindCredit, kindEnd, kindClosed:
		if s := c.streams.get(f.id); s != nil {
			return s.accept(f)
		}
	default:
		return fmt.Errorf("an agent sends no frame of kind %d", f.kind)
	}
	return nil
}

func (p *call) accept(f frame) error {
	if f.kind == kindStdout || f.kind == kindStderr {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.peer.Output != nil && p.ctx.Err() == nil {
			p.peer.Output(string(f.body), f.kind == kindStderr)
		}
		return nil
	}
	if f.kind == kindDeclined {
		return p.finish(nil)
	}
	if p.reply.Len()+len(f.body) > MaxMessage {
		return errTooLarge
	}
	p.reply.Grow(len(f.body)) // doubles, where Write alone would copy a long reply many more times
	p.reply.Write(f.body)
	if f.kind == kindPart {
		return nil
	}
	result, err := decodeMap(p.reply.String())
	if err != nil {
		return err
	}
	p.reply.Reset()
	return p.finish(result)
}

func (p *call) finish(result *value.Map) error {
	select {
	case p.result <- result:
		return nil
	default:
		return errors.New("one request has two results")
	}
}
