package wire

import (
	"encoding/binary"
	"fmt"
	"io"
)

// maxTransfers bounds the files that one request has open on the controller.
const maxTransfers = 256

// startTransfer serves the agent's wish to read or write a file of the controller.
func (c *Client) startTransfer(f frame) error {
	if len(f.body) < 4 || c.streams.get(f.id) != nil {
		return errMalformed
	}
	pending, name := c.calls.get(binary.BigEndian.Uint32(f.body)), string(f.body[4:])
	if pending == nil {
		return nil
	}
	pending.mu.Lock()
	defer pending.mu.Unlock()
	if pending.ctx.Err() != nil {
		return nil
	}
	pending.open++
	if pending.open > maxTransfers {
		return fmt.Errorf("one task has more than %d files open", maxTransfers)
	}
	s := newStream(pending.ctx, c.conn)
	s.id = f.id
	c.streams.put(s.id, s)
	transfer, last := offer, kindEnd
	if f.kind == kindCreate {
		transfer, last = store, kindClosed
	}
	pending.transfers.Go(func() {
		err := guarded(func() error { return transfer(s, pending.peer, name) })
		c.streams.remove(s.id)
		_ = s.send(last, encodeOutcome(err)) // the call reports a lost connection
		pending.mu.Lock()
		defer pending.mu.Unlock()
		pending.open--
	})
	return nil
}

// guarded keeps a panic in an action's Peer from ending the whole run.
func guarded(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in hoist stopped a file's transfer: %v", fault)
		}
	}()
	return work()
}

func offer(s *stream, peer Peer, name string) error {
	file, err := peer.Complete().Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	// Hiding the file's WriteTo keeps the frames full.
	_, err = io.CopyBuffer(s, struct{ io.Reader }{file}, make([]byte, maxBody))
	return err
}

func store(s *stream, peer Peer, name string) error {
	file, err := peer.Complete().Create(name)
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, s); err != nil {
		Abort(file)
		return err
	}
	return file.Close()
}

// Abort gives up a file from Peer.Create, so that no part of it is kept.
func Abort(file io.Writer) {
	switch file := file.(type) {
	case interface{ Abort() }:
		file.Abort()
	case interface{ Abort() error }:
		_ = file.Abort()
	}
}

// Complete returns the peer with a refusal in place of each file function that it lacks.
func (p Peer) Complete() Peer {
	if p.Open == nil {
		p.Open = func(name string) (io.ReadCloser, error) {
			return nil, fmt.Errorf("the task offers no file named %q", name)
		}
	}
	if p.Create == nil {
		p.Create = func(name string) (io.WriteCloser, error) {
			return nil, fmt.Errorf("the task takes no file named %q", name)
		}
	}
	return p
}
