package machine

import (
	"io/fs"
	"strconv"
	"strings"

	"hoist/runner/internal/host/fsutil"
)

// Read returns a file's content, which is empty if there is no such file.
func (h *Host) Read(path string) (string, error) {
	content, _, err := fsutil.ReadIfExists(h.FS, path)
	return content, err
}

// Glob lists the paths that match a pattern, sorted.
func (h *Host) Glob(pattern string) []string {
	paths, _ := h.FS.Glob(pattern)
	return paths
}

// Write replaces a file, or what a link there leads to, unless in check mode. A new file has mode 644.
// Content that depends on the old content needs Edit.
func (h *Host) Write(path, content string) error {
	return h.Edit(path, func(f *File) error { return f.Save(content) })
}

// WriteOwned replaces a file, or a link, with one of the given owner and mode.
func (h *Host) WriteOwned(path, content string, uid, gid int, mode fs.FileMode) error {
	_, err := fsutil.Write(h.Call, path, strings.NewReader(content), fsutil.WriteOptions{Attrs: h.Owned(uid, gid, mode)})
	return err
}

// Owned returns the attributes of a user's file. Only root can give a file away.
func (h *Host) Owned(uid, gid int, mode fs.FileMode) *fsutil.Attrs {
	attrs := &fsutil.Attrs{Mode: int(mode)}
	if h.Process.Geteuid() == 0 {
		attrs.Owner, attrs.Group = strconv.Itoa(uid), strconv.Itoa(gid)
	}
	return attrs
}

// Update is fsutil.Update, and makes the file's folder. A new file has mode 644 unless attrs, which may be nil, differ.
func (h *Host) Update(path, content string, attrs *fsutil.Attrs) (updated fsutil.Updated, err error) {
	err = h.Edit(path, func(f *File) (err error) {
		updated, err = f.Ensure(content, attrs)
		return err
	})
	return updated, err
}

// Remove deletes a file or an empty folder if there is one, unless in check mode.
func (h *Host) Remove(path string) error {
	if h.Check {
		return nil
	}
	if err := h.FS.Remove(path); !fsutil.Missing(err) {
		return err
	}
	return nil
}

// Relabel gives a path its default SELinux context.
func (h *Host) Relabel(path string) error { return fsutil.RestoreContext(h.Call, path, path) }
