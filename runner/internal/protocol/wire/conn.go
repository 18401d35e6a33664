package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// A frame is its kind, the id of a request or stream, the length of its body, and the body.
const (
	headerSize = 9
	// A whole frame fills two SSH packets.
	maxBody = 64<<10 - headerSize
)

type kind byte

const (
	// kindBeat says only that the sender is alive.
	kindBeat kind = iota
	// kindLeft is an agent's last frame: it has answered every request that it began.
	kindLeft

	// These carry a request's id.
	kindPart    // a piece of a message that is too long for one frame
	kindMessage // the last piece of a request, or of its result
	kindCancel
	kindDeclined // in place of a result: none of the request was run
	kindStdout
	kindStderr

	// These carry a stream's id. The agent picks it, and names the request and the file in the first frame.
	kindOpen
	kindCreate
	kindData
	kindCredit // the receiver has room for this many more bytes
	kindEnd    // the sender has no more, or has failed
	kindClosed // the receiver has stored the file, or has given up
)

// Each side beats at this interval, and gives up on the other after so many beats' silence.
const (
	beatInterval = 5 * time.Second
	agentBeats   = 6
	// The controller may be suspended, so an agent that has work for it waits far longer than an idle one.
	idleBeats, busyBeats = 9, 120
)

var (
	// ErrSilent says that the other side stopped sending heartbeats.
	ErrSilent = fmt.Errorf("the host has not answered for %v", agentBeats*beatInterval)
	// ErrProtocol says that the other side broke the protocol, or one of its limits.
	ErrProtocol = errors.New("the agent's reply was refused")
	errLeft     = errors.New("the controller has not been heard from")
	errClosed   = errors.New("the connection was closed")
)

type frame struct {
	kind kind
	id   uint32
	body []byte
}

// conn is the half of a connection that both sides have. The goroutine that reads never
// sends, so two sides that both have much to say cannot block each other.
type conn struct {
	in      io.Reader
	out     chan []byte
	alive   context.Context //nolint:containedctx // it is the connection's lifetime, and holds why it ended
	fail    context.CancelCauseFunc
	silence atomic.Int32 // beats since the last frame; negative while one is being handled
	began   time.Time
	heard   atomic.Int64 // how long after began the last frame came
}

// newConn calls silent at each beat, with the number of beats since the other side was heard.
func newConn(in io.Reader, out io.Writer, silent func(c *conn, beats int32)) *conn {
	c := &conn{in: in, out: make(chan []byte), began: time.Now()}
	c.alive, c.fail = context.WithCancelCause(context.Background())
	go c.write(out)
	go c.beat(silent)
	return c
}

func (c *conn) write(out io.Writer) {
	for {
		select {
		case data := <-c.out:
			if _, err := out.Write(data); err != nil {
				c.failAfterReading(err)
			}
		case <-c.alive.Done():
			return
		}
	}
}

// failAfterReading leaves the reader time to take what the other side sent before it went, which may be a result.
func (c *conn) failAfterReading(err error) {
	select {
	case <-c.alive.Done():
	case <-time.After(time.Second):
		c.fail(err)
	}
}

// beat counts ticks, not time, so that a process that was suspended does not blame the other side.
func (c *conn) beat(silent func(*conn, int32)) {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-c.alive.Done():
			return
		}
		silent(c, c.silence.Add(1))
		select {
		case c.out <- make([]byte, headerSize):
		default: // a frame is on its way, which serves as well
		}
	}
}

// read hands each frame to handle until the connection ends.
func (c *conn) read(handle func(frame) error) {
	const handling = -1 << 30
	for c.alive.Err() == nil {
		f, err := readFrame(c.in)
		c.silence.Store(handling)
		c.heard.Store(int64(time.Since(c.began)))
		if err == nil && f.kind != kindBeat {
			if err = handle(f); err != nil {
				err = fmt.Errorf("%w: %w", ErrProtocol, err)
			}
		}
		c.silence.Store(0)
		if err != nil {
			c.fail(err)
		}
	}
}

func readFrame(in io.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return frame{}, err
	}
	length := binary.BigEndian.Uint32(header[5:])
	if length > maxBody || kind(header[0]) > kindClosed {
		return frame{}, fmt.Errorf("%w: %q is not the start of a frame", ErrProtocol, header)
	}
	f := frame{kind: kind(header[0]), id: binary.BigEndian.Uint32(header[1:]), body: make([]byte, length)}
	_, err := io.ReadFull(in, f.body)
	return f, err
}

func (f frame) encode() []byte {
	data := append(make([]byte, 0, headerSize+len(f.body)), byte(f.kind))
	data = binary.BigEndian.AppendUint32(data, f.id)
	data = binary.BigEndian.AppendUint32(data, uint32(len(f.body)))
	return append(data, f.body...)
}

// send queues one frame. With an error, none of it was written.
func (c *conn) send(ctx context.Context, k kind, id uint32, body []byte) error {
	if c.alive.Err() != nil {
		return context.Cause(c.alive)
	}
	select {
	case c.out <- frame{k, id, body}.encode():
		return nil
	case <-c.alive.Done():
		return context.Cause(c.alive)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// sendMessage sends a body of any length, letting other frames pass between its pieces.
func (c *conn) sendMessage(ctx context.Context, id uint32, body []byte) error {
	last := max(0, len(body)-maxBody)
	for part := range slices.Chunk(body[:last], maxBody) {
		if err := c.send(ctx, kindPart, id, part); err != nil {
			return err
		}
	}
	return c.send(ctx, kindMessage, id, body[last:])
}
