package fsutil

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"time"

	"hoist/runner/internal/base/lock"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
)

const (
	firstPause   = time.Millisecond
	longestPause = 10 * time.Millisecond
	// Finding a lock's holders means reading much of /proc, so it is done late and ever more seldom.
	firstLook, longestLookGap = 200 * time.Millisecond, 5 * time.Second
)

// rank says how far the holder of a lock must be respected. Anyone who can read a file can lock it.
type rank int

const (
	reader rank = iota
	unknown
	writer
)

// waitLimits are how long a holder of each rank is waited for.
type waitLimits [writer + 1]time.Duration

var (
	// forTasks is for turns, which a task holds while its `validate` command or its package manager runs.
	forTasks = waitLimits{reader: 2 * time.Second, unknown: time.Minute, writer: lock.DefaultTimeout}
	// forPrograms is for the flock on a file, which some programs hold as long as they live.
	forPrograms = waitLimits{reader: 2 * time.Second, unknown: 20 * time.Second, writer: time.Minute}
)

// waiter waits for a lock on behalf of a task.
type waiter struct {
	call       *host.Call
	subject    string
	waitLimits waitLimits
	rank       func(lock.Holder) rank
	// overrules goes on even when the wait for a writer ends, which otherwise fails the task.
	overrules bool
}

// wait returns once the task may go on: with the lock, or without one that is unsupported or not worth more waiting.
// It polls, because a blocking lock cannot be cancelled.
func (w waiter) wait(l host.Lock) (waited bool, err error) {
	start, nextLook := time.Now(), firstLook
	holder, holderRank := "another process", unknown
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := w.call.Ctx.Err(); err != nil {
			return waited, w.stopped(err)
		}
		if taken, err := l.Try(); taken || err != nil {
			return waited, nil //nolint:nilerr // a file system without locks still gets the check before the rename
		}
		waited = true
		elapsed := time.Since(start)
		if elapsed >= nextLook {
			holders := l.Holders()
			if flock, ok := l.(host.Flock); ok && flock.Encloses(holders) {
				return waited, nil
			}
			if holders != nil {
				highest := slices.MaxFunc(holders, func(a, b lock.Holder) int { return cmp.Compare(w.rank(a), w.rank(b)) })
				holder, holderRank = highest.String(), w.rank(highest)
			}
			nextLook = time.Since(start) + min(elapsed, longestLookGap)
		}
		if elapsed >= w.waitLimits[holderRank] {
			return waited, w.giveUp(holder, holderRank)
		}
		time.Sleep(pause/2 + rand.N(pause))
	}
}

func (w waiter) giveUp(holder string, r rank) error {
	if r == writer && !w.overrules {
		return fmt.Errorf("%s was left as it is: it is still locked after %s, by %s", w.subject, w.waitLimits[r], holder)
	}
	w.call.Warnf("Went on without the lock on %s, which was still held after %s by %s.", w.subject, w.waitLimits[r], holder)
	return nil
}

func (w waiter) stopped(err error) error {
	return fmt.Errorf("stopped waiting for the lock on %s: %w", w.subject, cmp.Or(context.Cause(w.call.Ctx), err))
}

// rankAnywhere ranks a holder without regard to a file.
func rankAnywhere(c *host.Call, h lock.Holder) rank {
	if h.UID == 0 || h.UID == c.Process.Geteuid() {
		return writer
	}
	return unknown
}

// rankAt ranks a holder by whether it can write the file at path, or put another in its place.
func rankAt(c *host.Call, path string, h lock.Holder) rank {
	if h.Shared {
		return reader
	}
	path = c.FS.Follow(path)
	file, _ := c.FS.Stat(path)
	folder, _ := c.FS.Stat(pypath.Dir(path))
	canReplace := mayWrite(h, folder) && (file == nil || folder.Mode()&fs.ModeSticky == 0)
	if rankAnywhere(c, h) == writer || mayWrite(h, file) || canReplace {
		return writer
	}
	for _, name := range []string{path, pypath.Dir(path)} {
		if acl, _ := c.FS.Xattr(name, posixacl.Access); acl != nil {
			return unknown
		}
	}
	return reader
}

func mayWrite(h lock.Holder, info fs.FileInfo) bool {
	if info == nil {
		return false
	}
	uid, gid := Owner(info)
	switch {
	case h.UID == uid: // an owner can give itself any mode
		return true
	case slices.Contains(h.Groups, gid):
		return info.Mode()&0o020 != 0
	}
	return info.Mode()&0o002 != 0
}
