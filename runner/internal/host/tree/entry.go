// Package tree moves many files at once: a manifest that lists them, and one stream with the content of those
// that the receiver lacks. Both the controller and the agent use it.
package tree

import (
	"io/fs"
	"slices"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// Entry describes one file, folder or link. A manifest lists a folder before what it holds.
type Entry struct {
	_ struct{} `cbor:",toarray"`
	// Name is a path relative to the destination.
	Name string
	// Mode is the system's st_mode: the kind, and the permissions.
	Mode     uint32
	Size     int64
	ModTime  int64 // nanoseconds since 1970
	UID, GID int
	// Link is the target of a symbolic link.
	Link string
	// Sum is the content's SHA-1 in hexadecimal, where the receiver compares by it.
	Sum string
}

// NewEntry describes the file at path.
func NewEntry(fsys host.FS, path, name string, info fs.FileInfo) (entry Entry, err error) {
	entry = Entry{Name: name, Mode: uint32(fsutil.Sys(info).Mode), ModTime: info.ModTime().UnixNano()} //nolint:unconvert // 16 bits on macOS
	entry.UID, entry.GID = fsutil.Owner(info)
	if entry.IsFile() {
		entry.Size = info.Size()
	} else if entry.IsLink() {
		entry.Link, err = fsys.Readlink(path)
	}
	return entry, err
}

// Kind returns the bits of Mode that say what the entry is.
func (e *Entry) Kind() uint32 { return e.Mode & syscall.S_IFMT }

// Perm returns the permissions, with the setuid, setgid and sticky bits.
func (e *Entry) Perm() uint32 { return e.Mode &^ syscall.S_IFMT }

// IsFile reports whether the entry is a regular file.
func (e *Entry) IsFile() bool { return e.Kind() == syscall.S_IFREG }

// IsDir reports whether the entry is a folder.
func (e *Entry) IsDir() bool { return e.Kind() == syscall.S_IFDIR }

// IsLink reports whether the entry is a symbolic link.
func (e *Entry) IsLink() bool { return e.Kind() == syscall.S_IFLNK }

// Walker visits a tree in rsync's order: a folder, its files by name, and then its folders.
type Walker struct {
	// Follow says whether to visit what a link leads to, in its place. A dangling link, or one that leads to a folder
	// above it, is visited as a link. A nil Follow follows none.
	Follow func(path, name string, target fs.FileInfo) bool
	// Visit may return fs.SkipDir to leave a folder's content out.
	Visit func(path, name string, info fs.FileInfo) error
}

// Walk visits path under the given name, and then all below it. The content of the name "." has no prefix.
func (w Walker) Walk(fsys host.FS, path, name string) error { return w.walk(fsys, path, name, nil) }

func (w Walker) walk(fsys host.FS, path, name string, above []fs.FileInfo) error {
	info, err := fsys.Lstat(path)
	if err != nil {
		return err
	}
	if w.Follow != nil && fsutil.IsLink(info) {
		target, err := fsys.Stat(path)
		if err == nil && !slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return host.SameFile(folder, target) }) &&
			w.Follow(path, name, target) {
			info = target
		}
	}
	if err := w.Visit(path, name, info); err == fs.SkipDir { //nolint:errorlint // a signal, never wrapped
		return nil
	} else if err != nil || !info.IsDir() {
		return err
	}
	children, err := fsys.ReadDir(path)
	if err != nil {
		return err
	}
	above = append(above, info)
	for _, folders := range []bool{false, true} {
		for _, child := range children {
			if child.IsDir() != folders {
				continue
			}
			if err := w.walk(fsys, Join(path, child.Name()), Join(name, child.Name()), above); err != nil {
				return err
			}
		}
	}
	return nil
}

// Join appends a relative name to a folder. Unlike filepath.Join it leaves ".." alone, which may come after a link.
func Join(folder, name string) string {
	switch {
	case folder == "." || folder == "":
		return name
	case name == ".":
		return folder
	case folder[len(folder)-1] == '/':
		return folder + name
	}
	return folder + "/" + name
}
