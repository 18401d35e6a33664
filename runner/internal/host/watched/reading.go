package watched

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

// Reading a file cannot be cut short, so a larger one is left to its task.
const maxProbedSize = 16 << 20

// Reading these takes what it gives, although they pass for regular files.
var drainedByReading = []string{"/proc/kmsg", "/sys/kernel/tracing/", "/sys/kernel/debug/"}

func (f files) OpenFile(path string, flag int, perm fs.FileMode) (host.File, error) {
	var err error
	switch {
	case flag&(syscall.O_WRONLY|syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC) != 0:
		err = f.watch.acts()
	case !f.watch.refuses:
	case !f.mayReadAhead(path):
		err = f.watch.needsItsTurn()
	default:
		return f.openUnnoticed(path, flag)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return f.real.OpenFile(path, flag, perm)
}

// mayReadAhead is false for a pipe or a device, on which even opening has an effect.
func (f files) mayReadAhead(path string) bool {
	info, err := f.real.Stat(path)
	switch {
	case err != nil || info.IsDir():
		return true
	case !info.Mode().IsRegular() || info.Size() > maxProbedSize:
		return false
	case info.Size() > 0:
		return true
	}
	real := host.FS{Files: f.real}.RealPath(path)
	return !slices.ContainsFunc(drainedByReading, func(prefix string) bool { return strings.HasPrefix(real, prefix) })
}

// openUnnoticed leaves the time of last access as it is, which only root and the file's owner may ask.
func (f files) openUnnoticed(path string, flag int) (host.File, error) {
	file, err := f.real.OpenFile(path, flag|noAccessTime, 0)
	if errors.Is(err, syscall.EPERM) {
		return f.real.OpenFile(path, flag, 0)
	}
	return file, err
}

func (f files) ReadDir(path string) ([]fs.DirEntry, error) {
	if !f.watch.refuses {
		return f.real.ReadDir(path)
	}
	folder, err := f.openUnnoticed(path, syscall.O_RDONLY|syscall.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	lister, canList := folder.(fs.ReadDirFile)
	if !canList {
		return f.real.ReadDir(path)
	}
	entries, err := lister.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}
