package fsutil

import (
	"errors"
	"io/fs"

	"hoist/runner/internal/host"
)

// validateBeside runs `validate`, and returns the check that must hold before the rename.
//
// A piece of nginx's configuration can only be tested in its place, so a command may copy the candidate over the file, and
// put the old content back or not. Neither is another program's edit, and starting again would meet the same for ever.
func (w *replacement) validateBeside(locked string, check func() error) (func() error, error) {
	before := contentSum(w.call.FS, locked)
	if err := check(); err != nil {
		return nil, err
	}
	if err := w.guard.validate(w.validate); err != nil {
		w.touched = contentSum(w.call.FS, locked) != before
		return nil, err
	}
	if err := w.guard.lock(locked); err != nil {
		return nil, err
	}
	if !errors.Is(check(), ErrChanged) {
		return check, nil
	}
	current, err := Lstat(w.call.FS, locked)
	if err != nil || current == nil {
		return check, err
	}
	after := contentSum(w.call.FS, locked)
	leftInPlace := after != before && after == contentSum(w.call.FS, w.temp)
	putBack := after == before && (w.old == nil || sameAccess(w.old, current))
	if after == "" || !leftInPlace && !putBack {
		return check, nil
	}
	w.isNew, w.touched = false, leftInPlace
	return func() error { return stillAt(w.call.FS, locked, current) }, nil
}

func sameAccess(a, b fs.FileInfo) bool {
	return a.Mode() == b.Mode() && Sys(a).Uid == Sys(b).Uid && Sys(a).Gid == Sys(b).Gid
}

// contentSum returns "" for anything but a regular file that can be read.
func contentSum(fsys host.FS, path string) string {
	if info, err := fsys.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	sum, _ := Checksum(fsys, path, "sha256")
	return sum
}
