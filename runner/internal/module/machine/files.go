package machine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"hoist/runner/internal/module/fsutil"
)

// Read returns a file's content, which is empty if there is no such file.
func (h *Host) Read(path string) (string, error) {
	content, _, err := fsutil.ReadIfExists(h.Path(path))
	return content, err
}

// Exists reports whether a path leads to anything.
func (h *Host) Exists(path string) bool { return fsutil.Exists(h.Path(path)) }

// IsDir reports whether a path leads to a folder.
func (h *Host) IsDir(path string) bool { return fsutil.IsDir(h.Path(path)) }

// Resolve returns what a link leads to, or else the path as it is.
func (h *Host) Resolve(path string) string {
	return strings.TrimPrefix(fsutil.Follow(h.Path(path)), h.root)
}

// Glob lists the paths that match a pattern, sorted.
func (h *Host) Glob(pattern string) []string {
	paths, _ := filepath.Glob(h.Path(pattern))
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, h.root)
	}
	return paths
}

// Write replaces a file, or what a link there leads to, unless in check mode. A new file has mode 644.
func (h *Host) Write(path, content string) error {
	if h.Check {
		return nil
	}
	path = fsutil.Follow(h.Path(path))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	_, err := fsutil.Write(h.Call, path, strings.NewReader(content), fsutil.WriteOptions{NewMode: 0o644})
	if errors.Is(err, syscall.EBUSY) {
		// Containers mount files such as /etc/hostname, and a mount point cannot be renamed over.
		return os.WriteFile(path, []byte(content), 0o644)
	}
	return err
}

// WriteOwned replaces a file, or a link, with one of the given owner and mode. Only root can give a file away.
func (h *Host) WriteOwned(path, content string, uid, gid int, mode fs.FileMode) error {
	attrs := &fsutil.Attrs{Mode: int(mode)}
	if os.Geteuid() == 0 {
		attrs.Owner, attrs.Group = strconv.Itoa(uid), strconv.Itoa(gid)
	}
	_, err := fsutil.Write(h.Call, h.Path(path), strings.NewReader(content), fsutil.WriteOptions{Attrs: attrs})
	return err
}

// Update is fsutil.Update, and makes the file's folder. A new file has mode 644 unless attrs, which may be nil, differ.
func (h *Host) Update(path, content string, attrs *fsutil.Attrs) (fsutil.Updated, error) {
	if _, err := fsutil.MakeDirs(h.Call, filepath.Dir(h.Path(path)), nil); err != nil {
		return fsutil.Updated{}, err
	}
	return fsutil.Update(h.Call, h.Path(path), []byte(content), fsutil.WriteOptions{Attrs: attrs, NewMode: 0o644})
}

// Remove deletes a file or an empty folder if there is one, unless in check mode.
func (h *Host) Remove(path string) error {
	if h.Check {
		return nil
	}
	if err := os.Remove(h.Path(path)); !fsutil.Missing(err) {
		return err
	}
	return nil
}

// Relabel gives a path its default SELinux context.
func (h *Host) Relabel(path string) error { return fsutil.RestoreContext(h.Call, h.Path(path), path) }
