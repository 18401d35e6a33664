package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"hoist/runner/internal/base/value"
)

// Handler runs one request in the agent. It declines one by returning nil, having done none of it.
type Handler func(context.Context, Request, Peer) *value.Map

type server struct {
	conn     *conn
	handler  Handler
	harmless func(Request) bool
	requests table[served]
	streams  table[stream]

	mu      sync.Mutex // orders the start of a request and the end of the connection
	running sync.WaitGroup
	busy    atomic.Int32 // requests that are not answered yet
}

// served is a request that is arriving or running.
type served struct {
	message []byte
	cancel  context.CancelFunc // nil until it runs
}

// Serve answers requests, many at once, until the connection ends and the last of them has finished.
// The end of the connection breaks their transfers but cancels none: a command may be dpkg.
// It does not wait for requests that are harmless to leave half done.
func Serve(in io.Reader, out io.Writer, handler Handler, harmless func(Request) bool) error {
	s := &server{handler: handler, harmless: harmless}
	s.conn = newConn(in, out, s.silent)
	go s.conn.read(s.handle)
	<-s.conn.alive.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running.Wait()
	if err := context.Cause(s.conn.alive); errors.Is(err, ErrProtocol) {
		return err
	}
	return nil
}

func (s *server) silent(c *conn, beats int32) {
	s.mu.Lock() // no request starts meanwhile
	defer s.mu.Unlock()
	switch {
	case beats > busyBeats:
		c.fail(ErrSilent)
	case beats > idleBeats && s.busy.Load() == 0:
		ctx, cancel := context.WithTimeout(c.alive, beatInterval)
		defer cancel()
		_ = c.send(ctx, kindLeft, 0, nil) // without it the controller assumes the worst
		_ = c.send(ctx, kindBeat, 0, nil) // it is taken once the other has been written
		c.fail(errLeft)
	}
}

func (s *server) handle(f frame) error {
	switch f.kind {
	case kindPart, kindMessage:
		return s.receive(f)
	case kindCancel:
		if request := s.requests.get(f.id); request != nil && request.cancel != nil {
			request.cancel()
		} else {
			s.requests.remove(f.id)
		}
	case kindData, kindCredit, kindEnd, kindClosed:
		if open := s.streams.get(f.id); open != nil {
			return open.accept(f)
		}
	default:
		return fmt.Errorf("a controller sends no frame of kind %d", f.kind)
	}
	return nil
}

func (s *server) receive(f frame) error {
	arriving := s.requests.get(f.id)
	if arriving == nil {
		arriving = &served{}
		s.requests.put(f.id, arriving)
	}
	arriving.message = append(arriving.message, f.body...)
	if f.kind == kindPart {
		return nil
	}
	request, err := DecodeRequest(arriving.message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	arriving.message, arriving.cancel = nil, cancel
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := func() {
		defer s.busy.Add(-1)
		defer s.requests.remove(f.id)
		defer cancel()
		s.reply(f.id, s.handler(ctx, request, s.peer(ctx, f.id, request.Live)))
	}
	s.busy.Add(1)
	switch {
	case s.conn.alive.Err() != nil:
	case s.harmless(request):
		go answer()
	default:
		s.running.Go(answer)
	}
	return nil
}

func (s *server) reply(id uint32, result *value.Map) {
	if result == nil {
		_ = s.conn.send(context.Background(), kindDeclined, id, nil) // nobody is left to tell
		return
	}
	message, err := encodeMap(result)
	if err != nil {
		changed, _ := result.At("changed").(bool)
		message, _ = encodeMap(value.NewMap("changed", changed, "failed", true,
			"msg", "the module ran, but its result cannot be sent: "+err.Error()))
	}
	_ = s.conn.sendMessage(context.Background(), id, message) // nobody is left to tell
}

func (s *server) peer(ctx context.Context, id uint32, live bool) Peer {
	peer := Peer{
		Open: func(name string) (io.ReadCloser, error) {
			file, err := s.open(ctx, kindOpen, id, name)
			if err == nil {
				err = file.outcome(true)
			}
			if err != nil {
				return nil, err
			}
			return download{file}, nil
		},
		// A refusal comes with a later Write or with Close, which saves a round trip.
		Create: func(name string) (io.WriteCloser, error) {
			file, err := s.open(ctx, kindCreate, id, name)
			if err != nil {
				return nil, err
			}
			return upload{file}, nil
		},
	}
	if live {
		peer.Output = func(line string, stderr bool) {
			k := kind(pick(stderr, byte(kindStderr), byte(kindStdout)))
			_ = s.conn.send(ctx, k, id, []byte(line[:min(len(line), maxBody)])) // the result has it all
		}
	}
	return peer
}

// remoteFile is a stream as a module holds it.
type remoteFile struct {
	*stream
	release func()
}

func (s *server) open(ctx context.Context, k kind, request uint32, name string) (remoteFile, error) {
	if len(name) > maxBody-4 {
		return remoteFile{}, fmt.Errorf("a file's name is %d bytes long", len(name))
	}
	ctx, release := context.WithCancel(ctx)
	file := remoteFile{stream: newStream(ctx, s.conn), release: release}
	file.id = s.streams.add(file.stream)
	context.AfterFunc(ctx, func() { s.streams.remove(file.id) })
	return file, file.send(k, append(binary.BigEndian.AppendUint32(nil, request), name...))
}

type download struct{ remoteFile }

func (d download) Close() error {
	defer d.release()
	_ = d.send(kindClosed, nil) // it only stops a sender that has more
	return nil
}

type upload struct{ remoteFile }

func (u upload) Close() error {
	defer u.release()
	if err := u.send(kindEnd, nil); err != nil {
		return err
	}
	return u.outcome(false)
}

// Abort tells the controller to keep none of the file.
func (u upload) Abort() {
	defer u.release()
	_ = u.send(kindEnd, encodeOutcome(errors.New("the host gave up sending the file")))
}
