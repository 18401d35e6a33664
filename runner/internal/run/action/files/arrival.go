package files

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"hash"
	"io"
	"path/filepath"
	"strconv"
	"sync"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

var errDiscarded = errors.New("the transfer was given up")

// arrival takes the one file that a host may send. The file replaces dest only on commit.
type arrival struct {
	call     *host.Call
	dest     string
	keepMode bool

	mu          sync.Mutex
	pipe        *io.PipeWriter
	stored      func() error
	sha, legacy hash.Hash
	whole, over bool
}

// create is a wire.Peer's Create. The stream's name is the file's mode.
func (a *arrival) create(mode string) (io.WriteCloser, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.pipe != nil || a.over {
		return nil, errors.New("the task takes one file only")
	}
	if _, err := fsutil.MakeDirs(a.call, filepath.Dir(a.dest), nil); err != nil {
		return nil, err
	}
	var options fsutil.WriteOptions
	if perm, err := strconv.ParseUint(mode, 8, 32); err == nil && a.keepMode {
		options.NewMode = (uint32(perm)&0o777 | 0o600) &^ fsutil.Umask()
	}
	content, pipe := io.Pipe()
	written := make(chan error, 1)
	go func() {
		_, err := fsutil.Write(a.call, a.dest, content, options)
		_ = content.CloseWithError(err)
		written <- err
	}()
	a.pipe, a.stored, a.sha, a.legacy = pipe, sync.OnceValue(func() error { return <-written }), sha1.New(), md5.New()
	return a, nil
}

func (a *arrival) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return io.MultiWriter(a.pipe, a.sha, a.legacy).Write(p)
}

func (a *arrival) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.whole = true
	return nil
}

func (a *arrival) sums() (sha, legacy string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.whole {
		return "", "", errors.New("the host did not send the file")
	}
	return fsutil.Hex(a.sha), fsutil.Hex(a.legacy), nil
}

func (a *arrival) commit() error { return cmp.Or(a.pipe.Close(), a.stored()) }

// discard drops a file that was not committed.
func (a *arrival) discard() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.over = true; a.pipe != nil {
		_, _ = a.pipe.CloseWithError(errDiscarded), a.stored()
	}
}
