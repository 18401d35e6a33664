package fsutil

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
)

// WriteOptions say how a file is replaced. The zero value keeps the old file's attributes.
type WriteOptions struct {
	// Attrs, if set, are given to the new file before it takes the old one's place.
	Attrs *Attrs
	// Backup keeps a dated copy of the old file.
	Backup bool
	// Validate is a command line in which %s stands for the new file. The old one stays unless it succeeds.
	Validate string
	// NewMode is the mode of a file that did not exist, before Attrs. Zero means 0666 less the umask.
	NewMode uint32
	// ACLSource, if set, is a file whose ACL the new one gets, if it has one.
	ACLSource string
	// ModTime, if set, becomes the new file's modification time.
	ModTime time.Time
	// InPlaceIfMounted overwrites a file that is a mount point, as containers have them, which cannot be renamed over.
	InPlaceIfMounted bool
	// ReplaceLink makes File.Write put a file in place of a link, as Write always does.
	ReplaceLink bool
	// NewOverLink treats a file that takes a link's place as a new one. Otherwise it inherits from the file behind the link.
	NewOverLink bool
	// Settled, if set, is asked by Write in the file's turn whether what is there now, nil for nothing, should stay.
	// Another task may have done the same work meanwhile.
	Settled func(current fs.FileInfo) bool
}

// ErrSettled says that nothing was written, on the word of WriteOptions.Settled.
var ErrSettled = errors.New("the file is as it should be")

// Write replaces path with content, by a rename, and returns the backup's name if it made one. The new file keeps the
// old one's owner, mode and extended attributes. A failure, also of content, leaves the old file whole and nothing else.
// A link at path is replaced: pass Follow(path) to write through it. In check mode Write does nothing.
// Content that depends on the old content needs Edit.
func Write(c *host.Call, path string, content io.Reader, options WriteOptions) (backup string, err error) {
	g := &guard{call: c, path: path, blind: true}
	w, err := newReplacement(g, path, options)
	if err != nil || c.Check {
		return "", err
	}
	defer g.release()
	defer w.discard()
	seen, err := Lstat(c.FS, path)
	if err != nil {
		return "", err
	}
	// Content may be slow to arrive, so nobody waits for it.
	if err := w.fill(content, seen); err != nil {
		return "", err
	}
	if err := g.takeTurn(); err != nil {
		return "", err
	}
	err = Retry(c, path, func() (err error) {
		backup, err = w.attempt()
		return err
	})
	return backup, err
}

// replacement is a temporary file on its way to a path.
type replacement struct {
	WriteOptions
	call       *host.Call
	guard      *guard
	path, temp string
	// old is the file whose attributes the new one inherits, or nil.
	old fs.FileInfo
	// isNew says that nothing is at the path, and touched that what was there is no longer whole.
	isNew, attempted, touched bool
}

func newReplacement(g *guard, path string, options WriteOptions) (*replacement, error) {
	if options.Attrs == nil {
		options.Attrs = &Attrs{}
	}
	w := &replacement{WriteOptions: options, call: g.call, guard: g, path: path}
	return w, errors.Join(CheckValidate(options.Validate), options.Attrs.Validate())
}

// attempt puts the temporary file in place of whatever is at the path now.
func (w *replacement) attempt() (backup string, err error) {
	if err := w.guard.lock(w.path); err != nil {
		return "", err
	}
	seen, err := Lstat(w.call.FS, w.path)
	if err != nil {
		return "", err
	}
	if w.Settled != nil && w.Settled(seen) {
		return "", ErrSettled
	}
	hadOld := w.old != nil
	if err := w.succeed(seen); err != nil {
		return "", err
	}
	if w.attempted || hadOld != (w.old != nil) {
		if err := w.refill(seen); err != nil {
			return "", err
		}
	}
	w.attempted = true
	return w.finish(w.path, func() error { return stillAt(w.call.FS, w.path, seen) })
}

// succeed notes what the new file takes the place of.
func (w *replacement) succeed(seen fs.FileInfo) error {
	w.old, w.isNew = seen, seen == nil
	switch {
	case seen == nil:
	case IsLink(seen):
		w.old = nil
		behind, err := w.call.FS.Stat(w.path)
		if err == nil && behind.Mode().IsRegular() && !w.NewOverLink {
			w.old = behind
		}
	case seen.IsDir():
		return fmt.Errorf("cannot write %s: it is a directory", w.path)
	case seen.Mode()&fs.ModeDevice != 0:
		return fmt.Errorf("cannot write %s: it is a device, which a file must not replace", w.path)
	}
	return nil
}

// refill moves the content to a fresh temporary file, since this one has attributes that suited an earlier file.
func (w *replacement) refill(seen fs.FileInfo) error {
	_ = w.call.FS.Chmod(w.temp, 0o600) // its mode may forbid reading
	content, err := w.call.FS.Open(w.temp)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	w.discard()
	return w.fill(content, seen)
}

// finish gives the temporary file its attributes, validates it, and puts it in place if check agrees.
// check runs under the flock of locked.
func (w *replacement) finish(locked string, check func() error) (backup string, err error) {
	if err := w.setAttrs(); err != nil {
		return "", cmp.Or(check(), err) // the old file may have gone
	}
	if w.Backup {
		backup, err = Backup(w.call, w.path)
		if err != nil {
			return "", cmp.Or(check(), err)
		}
	}
	defer func() {
		if backup != "" && !w.touched {
			_ = w.call.FS.Remove(backup)
			backup = ""
		}
	}()
	if w.Validate != "" {
		check, err = w.validateBeside(locked, check)
		if err != nil {
			return backup, err
		}
	}
	if err = cmp.Or(w.call.Ctx.Err(), check()); err == nil {
		err = w.commit()
	}
	if err != nil {
		return backup, fmt.Errorf("cannot replace %s: %w", w.path, Cause(err))
	}
	if w.Attrs.Attributes != "" {
		_, err = w.Attrs.Apply(w.call, w.path)
	}
	return backup, err
}

func (w *replacement) discard() {
	if w.temp != "" {
		_ = w.call.FS.Remove(w.temp)
		w.temp = ""
	}
}

// WritesInPlace reports whether unsafe_writes is on, by the parameter or the environment.
func (a *Attrs) WritesInPlace(c *host.Call) bool {
	if a.UnsafeWrites != nil {
		return *a.UnsafeWrites
	}
	fromEnv, _ := value.ParseBool(c.Getenv("ANSIBLE_UNSAFE_WRITES"))
	return fromEnv
}

// TempName returns an unused name beside path. It is hidden, so that a daemon which reads the folder passes it over.
func TempName(path string) string {
	folder, _ := filepath.Split(path)
	return folder + ".hoist-" + strconv.FormatUint(rand.Uint64(), 36)
}

// fill writes the temporary file that is to take the place of seen.
func (w *replacement) fill(content io.Reader, seen fs.FileInfo) error {
	if err := w.succeed(seen); err != nil {
		return err
	}
	if err := w.writeTemp(content); err != nil {
		return fmt.Errorf("cannot write %s: %w", w.path, Cause(err))
	}
	return nil
}

func (w *replacement) writeTemp(content io.Reader) error {
	// Content stays private until the file has its final owner and mode.
	perm, suffix := fs.FileMode(0o600), ""
	if w.old == nil && w.NewMode == 0 && w.Attrs.Mode == nil {
		perm = 0o666
	}
	if w.Validate != "" {
		suffix = filepath.Ext(w.path) // validators may go by it
	}
	file, err := w.call.FS.OpenFile(TempName(w.path)+suffix, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, perm)
	if err != nil && w.Attrs.WritesInPlace(w.call) {
		file, err = w.call.FS.CreateTemp("", ".hoist-*"+suffix)
	}
	if err != nil {
		return err
	}
	w.temp = file.Name()
	if _, err = Copy(file, content); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

func (w *replacement) commit() error {
	var err error
	if w.isNew {
		err = create(w.call.FS, w.temp, w.path)
	} else {
		err = w.call.FS.RenameOver(w.temp, w.path)
	}
	switch {
	case err == nil:
		w.temp, w.touched = "", true
		return nil
	case errors.Is(err, ErrChanged):
		return err
	case w.Attrs.WritesInPlace(w.call) || w.InPlaceIfMounted && errors.Is(err, syscall.EBUSY):
		return w.overwrite()
	}
	return err
}

func (w *replacement) overwrite() error {
	flag := syscall.O_TRUNC
	if w.isNew {
		flag = syscall.O_EXCL
	}
	touched, err := copyFile(w.call.FS, w.temp, w.path, flag, 0o666)
	w.touched = touched
	if errors.Is(err, fs.ErrExist) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	_, err = w.Attrs.Apply(w.call, w.path)
	return err
}

// Cause strips the operation and path from a system error, for a message that names the file itself.
func Cause(err error) error {
	if failure, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has context worth keeping
		return failure.Err
	}
	return err
}
