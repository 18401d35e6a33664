package fsutil

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"time"

	"hoist/runner/internal/host"
)

// File is a file as one attempt at an edit found it.
type File struct {
	// Real is what a link at the path leads to, or else the path.
	Real   string
	Text   string
	Exists bool

	guard *guard
	// info is of Real, and link of the path if that is a link.
	info, link fs.FileInfo
	// rest is how long the file must stay as it is before it is replaced.
	rest time.Duration
}

const restStep = 25 * time.Millisecond

// Edit reads the file at path, or behind a link there, and calls change, which may write or remove it once. If the file
// has changed by then, that returns ErrChanged; change passes it on, and is called again with the new content. So change
// must do nothing that cannot be done twice. An edit that writes nothing takes no lock.
func Edit(c *host.Call, path string, change func(*File) error) error {
	g := &guard{call: c, path: path}
	defer g.release()
	conflicts := 0
	return Retry(c, path, func() error {
		f, err := g.read()
		if err == nil && f.Exists && f.Text == "" && g.endTurn == nil && !c.Check {
			// A file that is written in place is empty for a moment.
			if err = g.takeTurn(); err == nil {
				f, err = readFile(g)
			}
		}
		if err != nil {
			return err
		}
		// One conflict may be with another task. More show a program that takes no lock: the file must then be seen
		// to rest, or the rename could slip between that program's open and its write.
		if conflicts > 1 {
			f.rest = time.Duration(conflicts) * restStep
		}
		conflicts++
		err = change(f)
		if errors.Is(err, ErrChanged) && !f.sameLink() {
			g.release() // the turn is that of another name now
		}
		return err
	})
}

// read takes the flock first once the task has met another writer, or a busy one would win every time.
func (g *guard) read() (*File, error) {
	if g.endTurn != nil {
		if err := g.lock(g.call.FS.Follow(g.path)); err != nil {
			return nil, err
		}
	}
	return readFile(g)
}

func readFile(g *guard) (f *File, err error) {
	f = &File{Real: g.path, guard: g}
	// The state is noted before the content is read, so that a change in between shows later.
	f.info, err = Lstat(g.call.FS, g.path)
	if IsLink(f.info) {
		f.link, f.Real = f.info, g.call.FS.RealPath(g.path)
		f.info, err = Lstat(g.call.FS, f.Real)
	}
	if err != nil || f.info == nil {
		return f, err
	}
	f.Text, f.Exists, err = readText(g.call.FS, f.Real, f.info.Size())
	return f, err
}

func readText(fsys host.FS, path string, size int64) (text string, exists bool, err error) {
	file, err := fsys.Open(path)
	if Missing(err) {
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	defer func() { _ = file.Close() }()
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.String(), err == nil, err
}

func (f *File) sameLink() bool {
	if f.link == nil {
		return f.guard.call.FS.Follow(f.guard.path) == f.Real
	}
	return stillAt(f.guard.call.FS, f.guard.path, f.link) == nil && f.guard.call.FS.RealPath(f.guard.path) == f.Real
}

// check returns ErrChanged unless the file is as it was read. Times are coarse, so the content is compared as well.
func (f *File) check() error {
	if f.info != nil && f.info.Mode().IsRegular() {
		text, exists, err := readText(f.guard.call.FS, f.Real, f.info.Size())
		if err != nil {
			return err
		}
		if exists != f.Exists || text != f.Text {
			return ErrChanged
		}
	}
	if !f.sameLink() {
		return ErrChanged
	}
	return stillAt(f.guard.call.FS, f.Real, f.info)
}

// secure takes both locks, and sees that the file is still the one that was read.
func (f *File) secure() error {
	if err := f.guard.takeTurn(); err != nil {
		return err
	}
	if err := f.guard.lock(f.Real); err != nil {
		return err
	}
	time.Sleep(f.rest)
	return stillAt(f.guard.call.FS, f.Real, f.info)
}

// Write replaces the file as the function Write does, but through a link unless options.ReplaceLink is set.
func (f *File) Write(text string, options WriteOptions) (backup string, err error) {
	path, seen := f.Real, f.info
	if options.ReplaceLink && f.link != nil {
		path, seen = f.guard.path, f.link
	}
	w, err := newReplacement(f.guard, path, options)
	if err != nil || w.call.Check {
		return "", err
	}
	defer w.discard()
	if err := f.secure(); err != nil {
		return "", err
	}
	if err := w.fill(strings.NewReader(text), seen); err != nil {
		return "", err
	}
	return w.finish(f.Real, f.check)
}

// Remove deletes the file, or the link to it. In check mode it does nothing.
func (f *File) Remove() error {
	if f.guard.call.Check || !f.Exists {
		return nil
	}
	if err := f.secure(); err != nil {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	return f.guard.call.FS.Remove(f.guard.path)
}
