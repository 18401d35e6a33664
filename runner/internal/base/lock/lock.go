// Package lock lets one process at a time prepare a project, or write to a destination.
//
// All state lives in the kernel, on a descriptor that is closed on exec. So a lock writes no file, works in a
// read-only folder and between users, and ends with its process however that ends.
package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/diag"
)

// DefaultTimeout is how long a run waits for a lock unless it is told otherwise.
const DefaultTimeout = 30 * time.Minute

const (
	firstPause   = 2 * time.Millisecond
	longestPause = 100 * time.Millisecond
	// announceGrace is how long a holder gets to announce itself before it is reported without one.
	announceGrace = 200 * time.Millisecond
)

// ErrTimeout is wrapped by the error of a wait that was given up.
var ErrTimeout = errors.New("timed out")

// Options say how to wait for a lock, and what those who wait for this one are told.
type Options struct {
	// Timeout is DefaultTimeout if it is zero. If it is negative, a held lock is refused without waiting.
	Timeout  time.Duration
	Playbook string
	// OnWait is called with a phrase that names the holder when the wait begins, and when the holder changes.
	OnWait func(holder string)
}

// Lock is a held lock.
type Lock struct {
	contender *contender
	release   sync.Once
}

// Acquire takes the lock on path: a folder, or a file that is created if it is missing.
//
// Goroutines exclude each other as processes do. If an ancestor of this process holds the lock, Acquire takes
// a child lock instead, for which only the descendants of that holder compete.
func Acquire(ctx context.Context, path string, options Options) (*Lock, error) {
	file, err := open(path)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot open the lock: %w", err).
			WithHint("Name a file or folder that this user can read with --lock-file.")
	}
	return acquire(ctx, &contender{marker: marker{file: file}, flock: true}, path, options)
}

// Destination takes the lock on a path that is about to be created or replaced, and touches nothing there.
// It is independent of Acquire's lock on the same path, so a holder of that one may take this one too.
//
// The holder's descendants wait like anyone else, because they may work for another host. Lend lets in those that work for the holder.
func Destination(ctx context.Context, path string, options Options) (*Lock, error) {
	path, err := canonical(path)
	if err != nil {
		return nil, fmt.Errorf("cannot lock the destination: %w", err)
	}
	// The root is the one ancestor that exists, and stays the same, before and after the destination is made.
	root, err := os.Open("/")
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return acquire(ctx, &contender{marker: marker{file: root, topic: path}}, path, options)
}

// Lend lets the descendants of a program that the holder has started take a child lock, as a git hook may need to.
// It does nothing on nil.
func (l *Lock) Lend(pid int) {
	if l == nil {
		return
	}
	if borrower, _, ok := inspect(pid); ok {
		_ = l.contender.mark(holdsMark + borrower.String())
	}
}

// Release frees the lock. It may be called again, and on nil.
func (l *Lock) Release() {
	if l != nil {
		l.release.Do(l.contender.close)
	}
}

func open(path string) (*os.File, error) {
	// NFS grants an exclusive flock only on a file that is open for writing.
	if file, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
		return file, nil
	}
	file, err := os.Open(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return os.Open(path)
	}
	if err == nil {
		_ = file.Chmod(0o644) // whatever the umask, other users must be able to wait for it
	}
	return file, err
}

func acquire(ctx context.Context, c *contender, path string, options Options) (*Lock, error) {
	if err := wait(ctx, c, path, options); err != nil {
		c.close()
		return nil, err
	}
	c.announce(options.Playbook)
	return &Lock{contender: c}, nil
}

// wait polls, because a blocking flock can be neither cancelled nor told that an ancestor took the lock.
func wait(ctx context.Context, c *contender, path string, options Options) error {
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	start, reported := time.Now(), ""
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		taken, err := c.take()
		if err != nil {
			return fmt.Errorf("cannot lock %s: %w", path, err)
		}
		if taken {
			return nil
		}
		waited, holder := time.Since(start), c.holder()
		expired := waited >= max(options.Timeout, 4*firstPause)
		if holder == "" && reported == "" && (waited > announceGrace || expired) {
			holder = c.unannouncedHolder()
		}
		if holder != "" && holder != reported {
			reported = holder
			if options.OnWait != nil {
				options.OnWait(holder)
			}
		}
		if expired {
			return diag.Errorf(diag.Pos{}, "%w after %s waiting for the lock on %s, held by %s",
				ErrTimeout, max(options.Timeout, 0), path, reported).
				WithHint("Let that run finish, or wait longer with --lock-timeout.")
		}
		if err := await.Sleep(ctx, pause/2+rand.N(pause)); err != nil {
			return fmt.Errorf("stopped waiting for the lock on %s: %w", path, err)
		}
	}
}
