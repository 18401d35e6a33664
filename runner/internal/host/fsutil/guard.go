package fsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"syscall"
	"time"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
)

// ErrChanged says that something changed after it was read, so that the work must be done again. Nothing was written.
var ErrChanged = errors.New("it changed meanwhile")

const maxAttempts = 10

// Retry calls attempt until it ends in something other than ErrChanged, or too often has.
func Retry(c *host.Call, subject string, attempt func() error) error {
	for count := range maxAttempts {
		if count > 1 {
			if err := host.Sleep(c.Ctx, rand.N(firstPause<<count)); err != nil {
				return err
			}
		}
		if err := attempt(); !errors.Is(err, ErrChanged) {
			return err
		}
	}
	return fmt.Errorf("%s keeps changing: another program changed it during each of %d attempts, so nothing was written", subject, maxAttempts)
}

// guard keeps others from a file that a task changes: other tasks by the turn, and programs that use flock(2) by that.
// Against the rest there is only the check before the rename. A guard lasts through all attempts.
type guard struct {
	call *host.Call
	path string
	// blind says that the new content owes nothing to the old, so that a program which keeps its lock need not fail the task.
	blind bool

	endTurn func()
	// flock is nil unless a file is open. The lock itself may be unsupported, or have been given up on.
	flock      host.Flock
	file       host.File
	leaveInode func()
	// validation is how long the `validate` command last took.
	validation time.Duration
}

func (g *guard) takeTurn() (err error) {
	if g.endTurn == nil {
		g.endTurn, err = TakeTurn(g.call, g.path)
	}
	return err
}

// lock takes the flock of the file at path, if there is one that this user can open.
func (g *guard) lock(path string) error {
	w := waiter{call: g.call, subject: g.path, waitLimits: forPrograms, overrules: g.blind, rank: func(h lock.Holder) rank { return rankAt(g.call, path, h) }}
	// A rename leaves the lock behind, so it counts only if the path still names the locked file.
	for range maxAttempts {
		info, _ := g.call.FS.Lstat(path)
		if g.flock != nil {
			if locked, err := g.file.Stat(); err == nil && host.SameFile(info, locked) {
				return nil
			}
			g.unlock()
		}
		if info == nil || !info.Mode().IsRegular() {
			return nil
		}
		file := openForLock(g.call.FS, path)
		if file == nil {
			return nil
		}
		// A task that came by a hard link or a mount has another turn, and its flock would be taken for this process's own.
		leave, _, err := joinQueue(g.call, fmt.Sprintf("%d:%d", Sys(info).Dev, Sys(info).Ino))
		if err != nil {
			_ = file.Close()
			return w.stopped(err)
		}
		g.file, g.flock, g.leaveInode = file, g.call.FS.Flock(file), leave
		if _, err := w.wait(g.flock); err != nil {
			return err
		}
	}
	return ErrChanged
}

// openForLock returns nil for a file that cannot be locked.
func openForLock(fsys host.FS, path string) host.File {
	access, lockable := lockAccess(fsys, path)
	if !lockable {
		return nil
	}
	file, _ := fsys.OpenFile(path, access|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	return file
}

func (g *guard) unlock() {
	if g.flock != nil {
		g.flock.Close()
		g.leaveInode()
		g.flock = nil
	}
}

func (g *guard) release() {
	g.unlock()
	if g.endTurn != nil {
		g.endTurn()
		g.endTurn = nil
	}
}

// validate runs a `validate` command, which may itself want the file's flock. So the first run is without it. Later runs
// show that others are writing: they keep it, but only for about as long as the command is known to need.
func (g *guard) validate(run func() error) error {
	if g.validation == 0 {
		g.unlock()
	}
	start, unlocked := time.Now(), make(chan struct{})
	overdue := time.AfterFunc(2*g.validation+time.Second, func() {
		g.unlock()
		close(unlocked)
	})
	err := run()
	if !overdue.Stop() {
		<-unlocked
	}
	g.validation = time.Since(start)
	return err
}

// Unchanged reports whether two looks at a path, nil for nothing there, saw one file in one state.
func Unchanged(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return before == nil && after == nil
	}
	if !before.Mode().IsRegular() && !IsLink(before) {
		return host.SameFile(before, after) // the times of a device or pipe move with its use
	}
	_, changedBefore := host.TimesOf(before)
	_, changedAfter := host.TimesOf(after)
	return host.SameFile(before, after) && changedBefore.Equal(changedAfter) && before.ModTime().Equal(after.ModTime()) &&
		before.Size() == after.Size() && sameAccess(before, after)
}

// stillAt returns ErrChanged unless path is as Lstat saw it.
func stillAt(fsys host.FS, path string, seen fs.FileInfo) error {
	current, err := Lstat(fsys, path)
	if err == nil && !Unchanged(seen, current) {
		return ErrChanged
	}
	return err
}

// create renames temp to path, and returns ErrChanged rather than replace anything.
func create(fsys host.FS, temp, path string) error {
	err := fsys.RenameNew(temp, path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		err = createByLink(fsys, temp, path)
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrChanged
	}
	return err
}

func createByLink(fsys host.FS, temp, path string) error {
	err := fsys.Link(temp, path)
	switch {
	case err == nil:
		return fsys.Remove(temp)
	case errors.Is(err, fs.ErrExist):
		return err
	}
	// With no hard links either, the turn and the check just made must do.
	return fsys.RenameOver(temp, path)
}
