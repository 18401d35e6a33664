package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// window is how many bytes of a stream may be on their way, or waiting to be read.
const window = 2 << 20

// stream is one side of one file's transfer. One goroutine either reads it or writes it.
type stream struct {
	conn *conn
	id   uint32
	ctx  context.Context //nolint:containedctx // Read and Write cannot take one
	wake chan struct{}

	mu       sync.Mutex
	chunks   [][]byte
	buffered int
	credit   int
	// ended is what the other side finished with: io.EOF if all went well.
	ended error

	consumed int // read, and not yet given back as credit
}

func newStream(ctx context.Context, c *conn) *stream {
	return &stream{conn: c, ctx: ctx, wake: make(chan struct{}, 1), credit: window}
}

// accept takes one of the stream's frames. It never blocks.
func (s *stream) accept(f frame) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case f.kind == kindData && len(f.body) > 0 && s.buffered+len(f.body) <= window:
		s.chunks, s.buffered = append(s.chunks, f.body), s.buffered+len(f.body)
	case f.kind == kindCredit && len(f.body) == 4:
		s.credit += int(binary.BigEndian.Uint32(f.body))
	case f.kind == kindEnd || f.kind == kindClosed:
		s.ended = decodeOutcome(f.body)
	default:
		return errors.New("a file's transfer broke its rules")
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return nil
}

// await returns once ready, which runs under the lock, holds.
func (s *stream) await(ready func() bool) error {
	for s.ctx.Err() == nil {
		s.mu.Lock()
		done := ready()
		s.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-s.wake:
		case <-s.ctx.Done():
		case <-s.conn.alive.Done():
			// Never io.EOF itself, which a reader would take for the end of a whole file.
			return errClosed
		}
	}
	return s.ctx.Err()
}

func (s *stream) send(k kind, body []byte) error {
	err := s.conn.send(s.ctx, k, s.id, body)
	if err != nil && s.ctx.Err() == nil {
		return errClosed
	}
	return err
}

func (s *stream) Read(p []byte) (n int, ended error) {
	err := s.await(func() bool {
		if len(s.chunks) == 0 {
			ended = s.ended
			return ended != nil
		}
		n = copy(p, s.chunks[0])
		s.buffered -= n
		s.chunks[0] = s.chunks[0][n:]
		if len(s.chunks[0]) == 0 {
			s.chunks[0], s.chunks = nil, s.chunks[1:]
		}
		return true
	})
	s.consumed += n
	if err == nil && s.consumed >= window/4 {
		err = s.send(kindCredit, binary.BigEndian.AppendUint32(nil, uint32(s.consumed)))
		s.consumed = 0
	}
	if err != nil {
		return n, err
	}
	return n, ended
}

func (s *stream) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, maxBody) {
		err = s.reserve(len(chunk))
		if err == nil {
			err = s.send(kindData, chunk)
		}
		if err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

func (s *stream) reserve(size int) (ended error) {
	err := s.await(func() bool {
		ended = s.ended
		if ended == nil && s.credit < size {
			return false
		}
		s.credit -= size
		return true
	})
	switch {
	case err != nil:
		return err
	case errors.Is(ended, io.EOF):
		return io.ErrClosedPipe
	}
	return ended
}

// outcome waits until the other side has finished, or with orData has sent something, and returns its failure.
func (s *stream) outcome(orData bool) (ended error) {
	err := s.await(func() bool {
		if orData && len(s.chunks) > 0 {
			return true
		}
		ended = s.ended
		return ended != nil
	})
	if err != nil || errors.Is(ended, io.EOF) {
		return err
	}
	return ended
}

// An outcome is empty for success. Otherwise it is one of these, then the error's text.
const (
	failedOtherwise byte = iota
	failedNotExist
)

func encodeOutcome(err error) []byte {
	if err == nil {
		return nil
	}
	body := append([]byte{pick(errors.Is(err, fs.ErrNotExist), failedNotExist, failedOtherwise)}, err.Error()...)
	return body[:min(len(body), maxBody)]
}

func decodeOutcome(body []byte) error {
	if len(body) == 0 {
		return io.EOF
	}
	return &remoteError{text: string(body[1:]), missing: body[0] == failedNotExist}
}

// remoteError is the other side's failure.
type remoteError struct {
	text    string
	missing bool
}

func (e *remoteError) Error() string        { return e.text }
func (e *remoteError) Is(target error) bool { return e.missing && target == fs.ErrNotExist }
