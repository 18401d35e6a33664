package files

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"hash"
	"io"
	"path/filepath"
	"sync"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/files"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// The internal modules through which a preview's fetch reaches the controller's shadow. Each takes a shadowedFile as its payload.
const (
	fetchLook  = "fetch.look"
	fetchStore = "fetch.store"
)

// mostFetched bounds the content that a preview keeps of a fetched file. A larger one is not known to later tasks.
const mostFetched = 8 << 20

type shadowedFile struct {
	Params  files.FetchParams
	Dest    string
	NewMode uint32
	// Content is cut short if TooLarge is set. Checksum is that of the whole.
	Content  []byte
	TooLarge bool
	Checksum string
}

func init() {
	defineOnShadow(fetchLook, func(c *host.Call, file *shadowedFile) (any, error) {
		dest, err := settleDest(c.FS, &file.Params, file.Dest)
		if err != nil {
			return nil, err
		}
		result := &fetchResult{Dest: dest}
		result.Checksum, result.MD5, _ = digests(c.FS, dest)
		return result, nil
	})
	defineOnShadow(fetchStore, func(c *host.Call, file *shadowedFile) (any, error) { return nil, file.store(c) })
}

func defineOnShadow(name string, run func(*host.Call, *shadowedFile) (any, error)) {
	module.DefineInternal(name, func(c *host.Call) (any, error) {
		file := &shadowedFile{}
		if err := wire.Unpack(c.Payload, file); err != nil {
			return nil, err
		}
		return run(c, file)
	})
}

func (file *shadowedFile) store(c *host.Call) error {
	if _, err := fsutil.MakeDirs(c, filepath.Dir(file.Dest), nil); err != nil {
		return err
	}
	if !file.TooLarge {
		_, err := fsutil.Write(c, file.Dest, bytes.NewReader(file.Content), fsutil.WriteOptions{NewMode: file.NewMode})
		return err
	}
	change := wire.Change{Change: event.Change{Action: event.Add, Kind: "file", Name: file.Dest}, After: file.Checksum}
	change.Before, _, _ = digests(c.FS, file.Dest)
	if change.Before != "" {
		change.Action = event.Modify
	}
	c.Foresee(change)
	c.Obscure(file.Dest)
	return nil
}

// foreseenFile is the fetchTarget of a preview.
type foreseenFile struct {
	controller end
	keepMode   bool

	mu          sync.Mutex
	file        shadowedFile
	sha, legacy hash.Hash
	whole       bool
}

func (f *foreseenFile) look(result *fetchResult) error {
	reply, err := f.controller.ask(fetchLook, f.file, wire.Peer{})
	if err != nil {
		return err
	}
	f.file.Dest = value.Str(reply.Data.At("dest"))
	result.Dest = f.file.Dest
	result.Checksum, _ = reply.Data.At("checksum").(string)
	result.MD5, _ = reply.Data.At("md5sum").(string)
	return nil
}

func (f *foreseenFile) create(mode string) (io.WriteCloser, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.sha != nil {
		return nil, errOneFile
	}
	f.file.NewMode, f.sha, f.legacy = newMode(mode, f.keepMode), sha1.New(), md5.New()
	return f, nil
}

func (f *foreseenFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.file.TooLarge = f.file.TooLarge || len(f.file.Content)+len(p) > mostFetched
	if !f.file.TooLarge {
		f.file.Content = append(f.file.Content, p...)
	}
	return io.MultiWriter(f.sha, f.legacy).Write(p)
}

func (f *foreseenFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.whole = true
	return nil
}

func (f *foreseenFile) sums() (sha, legacy string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.whole {
		return "", "", errNotSent
	}
	f.file.Checksum = fsutil.Hex(f.sha)
	return f.file.Checksum, fsutil.Hex(f.legacy), nil
}

func (f *foreseenFile) commit() error {
	_, err := f.controller.ask(fetchStore, f.file, wire.Peer{})
	return err
}

func (f *foreseenFile) discard() {}

// runOnShadow is module.Run in a preview. It works as the controller's own user.
func runOnShadow(c *action.Context, request wire.Request, peer wire.Peer) (wire.Reply, error) {
	session, err := c.SessionAs("localhost", "")
	if err != nil {
		return wire.Reply{}, err
	}
	if !session.Endpoint().Local {
		return wire.Reply{}, c.Forecast.GiveUp("works on the controller, and the inventory's localhost is not that")
	}
	reply, err := session.Run(c.Ctx, request, peer)
	return reply, cmp.Or(err, reply.Err())
}
