package fsutil

import (
	"cmp"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
)

// Info holds the fields that describe a file in a result. A result embeds it as a pointer, which adds nothing when nil.
type Info struct {
	UID       int    `out:"uid"`
	GID       int    `out:"gid"`
	Owner     string `out:"owner"`
	Group     string `out:"group"`
	Mode      string `out:"mode"`
	State     string `out:"state"`
	SEContext string `out:"secontext,omitempty"`
	Size      int64  `out:"size"`
}

// Describe returns the result fields of path, or nil if nothing is there.
func Describe(c *host.Call, path string) *Info {
	info, err := c.FS.Lstat(path)
	if err != nil {
		return nil
	}
	if host.VarianceOf(info)&host.VariesSize != 0 {
		c.Varies("size")
	}
	uid, gid := Owner(info)
	return &Info{
		UID: uid, GID: gid, Owner: cmp.Or(UserName(c, uid), strconv.Itoa(uid)), Group: cmp.Or(GroupName(c, gid), strconv.Itoa(gid)),
		Mode: FormatMode(Perm(info)), State: State(info), SEContext: Context(c.FS, path), Size: info.Size(),
	}
}

// State names a file's kind as the file module does: link, directory, hard, file, or absent for nil.
func State(info fs.FileInfo) string {
	switch {
	case info == nil:
		return "absent"
	case IsLink(info):
		return "link"
	case info.IsDir():
		return "directory"
	case Sys(info).Nlink > 1:
		return "hard"
	}
	return "file"
}

// Sys returns the system's record behind info.
func Sys(info fs.FileInfo) *syscall.Stat_t {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat
	}
	return &syscall.Stat_t{}
}

// Owner returns the numbers of a file's user and group.
func Owner(info fs.FileInfo) (uid, gid int) { return int(Sys(info).Uid), int(Sys(info).Gid) }

// Perm returns a file's permissions, with the setuid, setgid and sticky bits.
func Perm(info fs.FileInfo) uint32 { return uint32(Sys(info).Mode) & permBits } //nolint:unconvert // 16 bits on macOS

// IsLink reports whether info, which may be nil, is that of a symbolic link.
func IsLink(info fs.FileInfo) bool { return info != nil && info.Mode()&fs.ModeSymlink != 0 }

// Missing reports whether err says that nothing is at a path, also because one of its parents is a file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Lstat is FS.Lstat, with nil and no error where nothing is at path.
func Lstat(fsys host.FS, path string) (fs.FileInfo, error) {
	info, err := fsys.Lstat(path)
	if Missing(err) {
		return nil, nil
	}
	return info, err
}

// MakeDirs makes a folder and its missing parents, and gives attrs, which may be nil, to each one that it makes.
// In check mode it only reports whether any is missing.
func MakeDirs(c *host.Call, path string, attrs *Attrs) (made bool, err error) {
	if c.FS.IsDir(path) {
		return false, nil
	}
	if c.Check {
		return true, nil
	}
	if parent := pypath.Dir(strings.TrimRight(path, "/")); parent != path {
		made, err = MakeDirs(c, parent, attrs)
		if err != nil {
			return made, err
		}
	}
	if err := c.FS.Mkdir(path, 0o777); err != nil && c.FS.IsDir(path) {
		return made, nil // another host's task made it meanwhile
	} else if err != nil {
		return made, err
	}
	if attrs != nil {
		_, err = attrs.Apply(c, path)
	}
	return true, err
}
