package host

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	pypath "hoist/runner/internal/base/py/path"
)

// FS is Files, and the work that needs nothing but its primitives. A method that has the name of a function of
// package os or path/filepath behaves as that does.
type FS struct{ Files }

// Open opens a file for reading.
func (f FS) Open(path string) (File, error) { return f.OpenFile(path, syscall.O_RDONLY, 0) }

// ReadFile returns a file's content.
func (f FS) ReadFile(path string) ([]byte, error) {
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var size int64
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}

// ReadText is ReadFile for a long file that is wanted as a string, which it spares a copy.
func (f FS) ReadText(path string) (string, error) {
	file, err := f.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(info.Size()))
	}
	_, err = io.Copy(&text, file)
	return text.String(), err
}

// WriteFile writes in place. It is for a task's own files: fsutil replaces those of the user.
func (f FS) WriteFile(path string, content []byte, perm fs.FileMode) error {
	file, err := f.OpenFile(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}

// WriteProgram is WriteFile for a private file that is about to be run.
func (f FS) WriteProgram(path string, content []byte) error {
	// A process forked while the file is open would keep it busy, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return f.WriteFile(path, content, 0o700)
}

// MkdirAll makes a folder and its missing parents.
func (f FS) MkdirAll(path string, perm fs.FileMode) error {
	if info, err := f.Stat(path); err == nil {
		if info.IsDir() {
			return nil
		}
		return pathError("mkdir", path, syscall.ENOTDIR)
	}
	// filepath.Dir would drop a "..", which may come after a link.
	if end := strings.LastIndexByte(strings.TrimRight(path, "/"), '/'); end > 0 {
		if err := f.MkdirAll(path[:end], perm); err != nil {
			return err
		}
	}
	err := f.Mkdir(path, perm)
	if err == nil {
		return nil
	}
	if info, _ := f.Lstat(path); info != nil && info.IsDir() {
		return nil // it was made meanwhile, or the path ends in a dot
	}
	return err
}

// Rename is RenameOver, but replaces no folder, and names both paths in its error.
func (f FS) Rename(from, to string) error {
	err := f.checkNoFolder(from, to)
	if err == nil {
		err = f.RenameOver(from, to)
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

func (f FS) checkNoFolder(from, to string) error {
	target, _ := f.Lstat(to)
	if target == nil || !target.IsDir() {
		return nil
	}
	source, err := f.Lstat(from)
	if err != nil {
		return errors.Unwrap(err)
	}
	if from != to && SameFile(source, target) {
		return nil // two spellings, where case does not count
	}
	return syscall.EEXIST
}

// Chtimes sets the times of what path leads to. One that is zero stays as it is.
func (f FS) Chtimes(path string, accessed, modified time.Time) error {
	return pathError("chtimes", path, f.SetTimes(path, &Times{accessed, modified}, true))
}

// SetModTime sets both times of path, and not of what a link there leads to.
func (f FS) SetModTime(path string, modified time.Time) error {
	return pathError("set the time of", path, f.SetTimes(path, &Times{modified, modified}, false))
}

// Exists reports whether path leads to anything.
func (f FS) Exists(path string) bool {
	_, err := f.Stat(path)
	return err == nil
}

// IsDir reports whether path leads to a folder.
func (f FS) IsDir(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.IsDir()
}

// IsProgram reports whether path leads to a file that may be run.
func (f FS) IsProgram(path string) bool {
	info, err := f.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// RealPath returns path as an absolute one with every link resolved. What it leads to need not exist.
func (f FS) RealPath(path string) string { return pypath.RealBy(path, f.Readlink) }

// Resolve is RealPath for a path that must lead to something.
func (f FS) Resolve(path string) (string, error) {
	if _, err := f.Stat(path); err != nil {
		return "", err
	}
	return f.RealPath(path), nil
}

// Follow returns what a link at path leads to, or else path as it is.
func (f FS) Follow(path string) string {
	if _, err := f.Readlink(path); err == nil {
		return f.RealPath(path)
	}
	return path
}

// SameFile reports whether a and b, which may be nil, describe one file.
func SameFile(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return false
	}
	first, _ := a.Sys().(*syscall.Stat_t)
	second, _ := b.Sys().(*syscall.Stat_t)
	return first != nil && second != nil && first.Dev == second.Dev && first.Ino == second.Ino
}
