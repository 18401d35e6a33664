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

var (
	errDiscarded = errors.New("the transfer was given up")
	errOneFile   = errors.New("the task takes one file only")
	errNotSent   = errors.New("the host did not send the file")
)

// incomingFile takes the one file that a host may send. The file replaces dest only on commit.
type incomingFile struct {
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
func (in *incomingFile) create(mode string) (io.WriteCloser, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.pipe != nil || in.over {
		return nil, errOneFile
	}
	if _, err := fsutil.MakeDirs(in.call, filepath.Dir(in.dest), nil); err != nil {
		return nil, err
	}
	options := fsutil.WriteOptions{NewMode: newMode(mode, in.keepMode)}
	content, pipe := io.Pipe()
	written := make(chan error, 1)
	go func() {
		_, err := fsutil.Write(in.call, in.dest, content, options)
		_ = content.CloseWithError(err)
		written <- err
	}()
	in.pipe, in.stored, in.sha, in.legacy = pipe, sync.OnceValue(func() error { return <-written }), sha1.New(), md5.New()
	return in, nil
}

// newMode is 0 for the usual mode.
func newMode(mode string, keep bool) uint32 {
	perm, err := strconv.ParseUint(mode, 8, 32)
	if err != nil || !keep {
		return 0
	}
	return (uint32(perm)&0o777 | 0o600) &^ host.Umask()
}

func (in *incomingFile) Write(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return io.MultiWriter(in.pipe, in.sha, in.legacy).Write(p)
}

func (in *incomingFile) Close() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.whole = true
	return nil
}

func (in *incomingFile) sums() (sha, legacy string, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.whole {
		return "", "", errNotSent
	}
	return fsutil.Hex(in.sha), fsutil.Hex(in.legacy), nil
}

func (in *incomingFile) commit() error { return cmp.Or(in.pipe.Close(), in.stored()) }

// discard drops a file that was not committed.
func (in *incomingFile) discard() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.over = true
	if in.pipe != nil {
		_, _ = in.pipe.CloseWithError(errDiscarded), in.stored()
	}
}
