package fsutil

import (
	"io/fs"
	"syscall"
	"time"

	"hoist/runner/internal/host"
)

// setAttrs gives the temporary file its attributes.
func (w *replacement) setAttrs() error {
	if err := w.inherit(); err != nil {
		return err
	}
	if w.ACLSource != "" {
		if err := CopyACLs(w.call.FS, w.ACLSource, w.temp); err != nil {
			return err
		}
	}
	if !w.Attrs.IsZero() {
		info, err := w.call.FS.Lstat(w.temp)
		if err != nil {
			return err
		}
		attrs := w.Attrs
		if w.old == nil && attrs.Mode != nil {
			attrs, err = w.attrsOfNewFile()
			if err != nil {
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
	return w.call.FS.Chtimes(w.temp, time.Time{}, w.ModTime)
}

// attrsOfNewFile fixes a symbolic mode against the mode of a new file, which the temporary one does not have.
func (w *replacement) attrsOfNewFile() (*Attrs, error) {
	if _, _, err := w.Attrs.IDs(w.call); err != nil {
		return nil, err
	}
	base := w.NewMode
	if base == 0 {
		base = 0o666 &^ host.Umask()
	}
	attrs := *w.Attrs
	perm, err := ResolveMode(attrs.Mode, base, false)
	attrs.Mode = int(perm)
	return &attrs, err
}

func (w *replacement) inherit() error {
	if w.old != nil {
		return copyAttributes(w.call.FS, w.call.FS.Follow(w.path), w.old, w.temp)
	}
	if w.NewMode != 0 && w.Attrs.Mode == nil {
		if err := w.call.FS.Chmod(w.temp, w.NewMode); err != nil {
			return err
		}
	}
	return RestoreContext(w.call, w.temp, w.path)
}

// copyAttributes gives to the owner, mode and extended attributes of from, as far as this user may.
func copyAttributes(fsys host.FS, from string, info fs.FileInfo, to string) error {
	uid, gid := Owner(info)
	perm := Perm(info)
	err := fsys.Lchown(to, uid, gid)
	if refused(err) {
		_ = fsys.Lchown(to, -1, gid)
		perm, err = permUnderOtherOwner(fsys, info, to)
	}
	if err != nil {
		return err
	}
	if err := copyXattrs(fsys, from, to); err != nil {
		return err
	}
	if err := fsys.Chmod(to, perm); err != nil && !refused(err) {
		return err
	}
	return nil
}

// permUnderOtherOwner is the mode of old, less what it gave to an owner or a group that the file at path lacks.
func permUnderOtherOwner(fsys host.FS, old fs.FileInfo, path string) (uint32, error) {
	info, err := fsys.Lstat(path)
	if err != nil {
		return 0, err
	}
	perm := Perm(old)
	oldUID, oldGID := Owner(old)
	uid, gid := Owner(info)
	if uid != oldUID {
		perm &^= syscall.S_ISUID
	}
	if gid != oldGID {
		// The new group's members were among the others, and must gain nothing.
		beyondOthers := syscall.S_IRWXG &^ (perm << 3)
		perm &^= syscall.S_ISGID | beyondOthers
	}
	return perm, nil
}
