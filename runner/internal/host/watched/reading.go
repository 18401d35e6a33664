package watched

import (
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// Reading these takes what it gives, although they pass for regular files.
var drainedByReading = []string{"/proc/kmsg", "/sys/kernel/tracing/", "/sys/kernel/debug/"}

func (f files) Stat(path string) (fs.FileInfo, error)  { return f.watch.described(f.real.Stat(path)) }
func (f files) Lstat(path string) (fs.FileInfo, error) { return f.watch.described(f.real.Lstat(path)) }

func (f files) OpenFile(path string, flag int, perm fs.FileMode) (host.File, error) {
	var err error
	if flag&(syscall.O_WRONLY|syscall.O_RDWR|syscall.O_CREAT|syscall.O_TRUNC) != 0 {
		err = f.watch.acts()
	} else {
		err = f.watch.reads(path)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return f.real.OpenFile(path, flag, perm)
}

func (f files) ReadDir(path string) ([]fs.DirEntry, error) {
	if err := f.watch.reads(path); err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return f.real.ReadDir(path)
}

// reads comes before a file or a folder is read, by the module or by a program.
func (w *Watch) reads(path string) error {
	if w.probes == nil || w.probes.ended() == nil && w.mayReadAhead(path) {
		return nil
	}
	return w.needsItsTurn()
}

// mayReadAhead is false for a pipe or a device, on which even opening has an effect.
func (w *Watch) mayReadAhead(path string) bool {
	files := w.probes.real.FS
	info, err := files.Stat(path)
	switch {
	case err != nil:
		return true
	case w.probes.wouldOutdate(path, info):
		return false
	case info.IsDir():
		return true
	case !info.Mode().IsRegular() || info.Size() > wire.MaxProbedFile:
		return false
	case info.Size() > 0:
		return true
	}
	real := files.RealPath(path)
	return !slices.ContainsFunc(drainedByReading, func(prefix string) bool { return strings.HasPrefix(real, prefix) })
}
