package fsutil

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/module"
	"hoist/runner/internal/shell"
	"hoist/runner/internal/value"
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
	// ModTime, if set, becomes the new file's modification time.
	ModTime time.Time
}

// CheckValidate refuses a `validate` command that has no place for the file.
func CheckValidate(command string) error {
	if command != "" && !strings.Contains(command, "%s") {
		return fmt.Errorf("validate must contain %%s: %s", command)
	}
	return nil
}

// Write replaces path with content, by a rename, and returns the backup's name if it made one. The new file keeps the
// old one's owner, mode and extended attributes. A failure, also of content, leaves the old file whole and nothing else.
// A link at path is replaced: pass Follow(path) to write through it. In check mode Write does nothing.
func Write(c *module.Call, path string, content io.Reader, options WriteOptions) (backup string, err error) {
	if options.Attrs == nil {
		options.Attrs = &Attrs{}
	}
	if err := errors.Join(CheckValidate(options.Validate), options.Attrs.Validate()); err != nil || c.Check {
		return "", err
	}
	w := &replacement{WriteOptions: options, call: c, path: path}
	if w.old, err = Lstat(path); err != nil {
		return "", err
	}
	if IsLink(w.old) {
		w.old = nil
	} else if w.old != nil && w.old.IsDir() {
		return "", fmt.Errorf("cannot write %s: it is a directory", path)
	}
	if backup, err = w.run(content); err != nil && w.temp != "" {
		_ = os.Remove(w.temp)
	}
	return backup, err
}

type replacement struct {
	WriteOptions
	call       *module.Call
	path, temp string
	old        fs.FileInfo
}

func (w *replacement) run(content io.Reader) (backup string, err error) {
	if err := w.fill(content); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", w.path, Cause(err))
	}
	if err := w.dress(); err != nil {
		return "", err
	}
	if err := w.validate(); err != nil {
		return "", err
	}
	if w.Backup {
		if backup, err = Backup(w.call, w.path); err != nil {
			return "", err
		}
	}
	if err := w.commit(); err != nil {
		return backup, fmt.Errorf("cannot replace %s: %w", w.path, Cause(err))
	}
	if w.Attrs.Attributes != "" {
		_, err = w.Attrs.Apply(w.call, w.path)
	}
	return backup, err
}

func (w *replacement) unsafe() bool {
	if w.Attrs.UnsafeWrites != nil {
		return *w.Attrs.UnsafeWrites
	}
	fromEnv, _ := value.ParseBool(w.call.Getenv("ANSIBLE_UNSAFE_WRITES"))
	return fromEnv
}

// TempName returns an unused name beside path. It is hidden, so that a daemon which reads the folder passes it over.
func TempName(path string) string {
	folder, _ := filepath.Split(path)
	return folder + ".hoist-" + strconv.FormatUint(rand.Uint64(), 36)
}

func (w *replacement) fill(content io.Reader) error {
	// Content stays private until the file has its final owner and mode.
	perm, suffix := uint32(0o600), ""
	if w.old == nil && w.NewMode == 0 && w.Attrs.Mode == nil {
		perm = 0o666
	}
	if w.Validate != "" {
		suffix = filepath.Ext(w.path) // validators may go by it
	}
	file, err := Open(TempName(w.path)+suffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil && w.unsafe() {
		file, err = os.CreateTemp("", ".hoist-*"+suffix)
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

// dress gives the temporary file its attributes.
func (w *replacement) dress() error {
	if err := w.inherit(); err != nil {
		return err
	}
	if !w.Attrs.IsZero() {
		info, err := os.Lstat(w.temp)
		if err != nil {
			return err
		}
		attrs := w.Attrs
		if w.old == nil && attrs.Mode != nil {
			if attrs, err = w.attrsOfNewFile(); err != nil {
				return err
			}
		}
		if err := attrs.applyContext(w.call, w.temp, w.path, &Changes{}); err != nil {
			return err
		}
		if err := attrs.applyAccess(w.call, w.temp, info, &Changes{}); err != nil {
			return err
		}
	}
	if w.ModTime.IsZero() {
		return nil
	}
	return os.Chtimes(w.temp, time.Time{}, w.ModTime)
}

// attrsOfNewFile fixes a symbolic mode against the mode of a new file, which the temporary one does not have.
func (w *replacement) attrsOfNewFile() (*Attrs, error) {
	if _, _, err := w.Attrs.IDs(w.call); err != nil {
		return nil, err
	}
	base := w.NewMode
	if base == 0 {
		base = 0o666 &^ Umask()
	}
	attrs := *w.Attrs
	perm, err := ResolveMode(attrs.Mode, base, false)
	attrs.Mode = int(perm)
	return &attrs, err
}

func (w *replacement) inherit() error {
	if w.old != nil {
		return copyAttributes(w.path, w.old, w.temp)
	}
	if w.NewMode != 0 && w.Attrs.Mode == nil {
		if err := Chmod(w.temp, w.NewMode); err != nil {
			return err
		}
	}
	return RestoreContext(w.call, w.temp, w.path)
}

// copyAttributes gives to the owner, mode and extended attributes of from, as far as this user may.
func copyAttributes(from string, info fs.FileInfo, to string) error {
	uid, gid := Owner(info)
	if err := os.Lchown(to, uid, gid); refused(err) {
		_ = os.Lchown(to, -1, gid)
	} else if err != nil {
		return err
	}
	if err := copyXattrs(from, to); err != nil {
		return err
	}
	if err := Chmod(to, Perm(info)); err != nil && !refused(err) {
		return err
	}
	return nil
}

func (w *replacement) validate() error {
	if w.Validate == "" {
		return nil
	}
	argv, err := shell.Split(w.Validate)
	if err != nil {
		return fmt.Errorf("cannot read the validate command: %w", err)
	}
	placeholders := strings.NewReplacer("%s", w.temp, "%%", "%")
	for i, word := range argv {
		argv[i] = placeholders.Replace(w.call.ExpandPath(word))
	}
	if _, err := w.call.Must(module.Command{Argv: argv}); err != nil {
		return &ValidationError{err}
	}
	return nil
}

// ValidationError says that the `validate` command rejected the new content.
type ValidationError struct{ Cause error }

func (e *ValidationError) Error() string { return "failed to validate: " + e.Cause.Error() }
func (e *ValidationError) Unwrap() error { return e.Cause }

func (w *replacement) commit() error {
	err := syscall.Rename(w.temp, w.path)
	if err == nil || !w.unsafe() {
		return err
	}
	if err := copyFile(w.temp, w.path, os.O_TRUNC, 0o666); err != nil {
		return err
	}
	if _, err := w.Attrs.Apply(w.call, w.path); err != nil {
		return err
	}
	return os.Remove(w.temp)
}

// Cause strips the operation and path from a system error, for a message that names the file itself.
func Cause(err error) error {
	if failure, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one has context worth keeping
		return failure.Err
	}
	return err
}
