package fsutil

import (
	"cmp"
	"fmt"
	"path/filepath"
	"sync"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
)

// TakeTurn waits until no other task, of any user or run on this machine, is changing the file at path or behind a link
// there. The turn belongs to the name, so it also covers a file that is missing, unreadable or renamed over.
// A task may take a turn that it has already. Check mode takes none.
func TakeTurn(c *host.Call, path string) (release func(), err error) {
	if c.Check {
		return func() {}, nil
	}
	w := waiter{call: c, subject: path, waitLimits: forTasks, rank: func(h lock.Holder) rank { return rankAt(c, path, h) }}
	name := turnName(c.FS, path)
	for {
		release, waited, err := w.takeTurn(name)
		if err != nil || !waited {
			return release, err
		}
		// The task before may have put a file in place of a link, or made the folder.
		current := turnName(c.FS, path)
		if current == name {
			return release, nil
		}
		release()
		name = current
	}
}

// TakeTurnAt is TakeTurn for what is not one file, such as "the crontab of root". Take it before any file's turn.
func TakeTurnAt(c *host.Call, subject string) (release func(), err error) {
	if c.Check {
		return func() {}, nil
	}
	rankOf := func(h lock.Holder) rank { return rankAnywhere(c, h) }
	release, _, err = waiter{call: c, subject: subject, waitLimits: forTasks, rank: rankOf}.takeTurn(subject)
	return release, err
}

// turnName is the same for every way to a file, through links or a mounted folder.
func turnName(fsys host.FS, path string) string {
	folder, base := filepath.Split(fsys.Follow(path))
	info, err := fsys.Stat(cmp.Or(folder, "."))
	if err != nil || base == "" || base == "." || base == ".." {
		return fsys.RealPath(path)
	}
	return fmt.Sprintf("%d:%d/%s", Sys(info).Dev, Sys(info).Ino, base)
}

// takeTurn queues behind this process's tasks, so that only one of them at a time polls for the claim.
func (w waiter) takeTurn(name string) (release func(), waited bool, err error) {
	leave, place, err := joinQueue(w.call, name)
	if err != nil {
		return nil, false, w.stopped(err)
	}
	if place == holding {
		return leave, false, nil
	}
	claim, err := w.call.FS.Claim(name)
	if err != nil {
		return leave, place == behindOthers, nil //nolint:nilerr // the file's own lock, and the check before the rename, remain
	}
	release = func() {
		claim.Close()
		leave()
	}
	// A process with a long queue would otherwise take every turn.
	wanted := claim.Wanted()
	if wanted {
		_ = host.Sleep(w.call.Ctx, 2*longestPause) // wait reports a cancellation
	}
	waited, err = w.wait(claim)
	if err != nil {
		release()
		return nil, false, err
	}
	return release, waited || wanted || place == behindOthers, nil
}

// queue is this process's tasks that want one turn.
type queue struct {
	front   chan struct{}
	holder  *host.Call
	members int
}

var queues = struct {
	sync.Mutex
	byName map[string]*queue
}{byName: map[string]*queue{}}

// place is where a task stood when it joined a queue.
type place int

const (
	alone place = iota
	behindOthers
	holding
)

// joinQueue returns once the task is at the front.
func joinQueue(c *host.Call, name string) (leave func(), at place, err error) {
	queues.Lock()
	q := queues.byName[name]
	switch {
	case q == nil:
		q = &queue{front: make(chan struct{}, 1)}
		queues.byName[name] = q
	case q.holder == c:
		queues.Unlock()
		return func() {}, holding, nil
	default:
		at = behindOthers
	}
	q.members++
	queues.Unlock()

	select {
	case q.front <- struct{}{}:
	case <-c.Ctx.Done():
		q.leave(c, name)
		return nil, at, c.Ctx.Err()
	}
	queues.Lock()
	defer queues.Unlock()
	q.holder = c
	return func() {
		q.leave(c, name)
		<-q.front
	}, at, nil
}

func (q *queue) leave(c *host.Call, name string) {
	queues.Lock()
	defer queues.Unlock()
	if q.holder == c {
		q.holder = nil
	}
	q.members--
	if q.members == 0 {
		delete(queues.byName, name)
	}
}
