package archives

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
)

func (x *extraction) write() error {
	stale := map[int]*member{}
	for _, m := range x.members {
		if m.stale {
			stale[m.index] = m
		}
	}
	if len(stale) > 0 {
		err := x.source.each(func(index int, _ *tar.Header, content io.Reader) error {
			if m := stale[index]; m != nil {
				return x.create(m, content)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	// Folders come after their content, which changes their times and may need a mode that they are to lose.
	for _, m := range slices.Backward(x.members) {
		if !m.kept && (m.Typeflag == tar.TypeDir || m.misdressed && !m.stale) {
			if err := x.checkFolder(path.Dir(m.name)); err != nil {
				return err
			}
			if err := x.dress(m, x.pathOf(m.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *extraction) within(path string) bool {
	return strings.HasPrefix(fsutil.RealPath(path)+"/", strings.TrimSuffix(x.root, "/")+"/")
}

// checkFolder refuses a folder that a link has put outside dest, unless --keep-directory-symlink asks for that and
// the link is not the archive's own.
func (x *extraction) checkFolder(name string) error {
	if x.inside[name] || name == "." {
		return nil
	}
	allowed := x.keepDirLinks
	for above := name; allowed && above != "."; above = path.Dir(above) {
		allowed = x.byName[above] == nil || x.byName[above].Typeflag == tar.TypeDir
	}
	if !allowed && !x.within(x.pathOf(name)) {
		return fmt.Errorf("%s leads outside dest, through a link", name)
	}
	x.inside[name] = fsutil.IsDir(x.pathOf(name))
	return nil
}

// openFolder makes sure that members can be made in a folder.
func (x *extraction) openFolder(name string) error {
	if err := x.checkFolder(name); err != nil {
		return err
	}
	if m := x.byName[name]; m != nil && !m.kept && m.Typeflag == tar.TypeDir && m.Mode&0o300 != 0o300 {
		_ = fsutil.Chmod(x.pathOf(name), 0o700) // it gets its own mode at the end
	}
	if x.inside[name] {
		return nil
	}
	return os.MkdirAll(x.pathOf(name), 0o777)
}

func (x *extraction) create(m *member, content io.Reader) error {
	if err := x.openFolder(path.Dir(m.name)); err != nil {
		return err
	}
	target := x.pathOf(m.name)
	var err error
	switch m.Typeflag {
	case tar.TypeDir:
		if old, _ := os.Lstat(target); old != nil && old.IsDir() {
			return nil
		} else if old != nil {
			clear(x.inside)
			err = os.Remove(target)
		}
		return cmp.Or(err, os.Mkdir(target, 0o700))
	case tar.TypeLink:
		clear(x.inside) // it may be a link to a symbolic link
		if err := x.checkFolder(path.Dir(m.link)); err != nil {
			return err
		}
		return fsutil.HardLink(x.pathOf(m.link), target)
	case tar.TypeSymlink:
		clear(x.inside)
		err = fsutil.Symlink(m.link, target)
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		kind := map[byte]uint32{tar.TypeChar: syscall.S_IFCHR, tar.TypeBlock: syscall.S_IFBLK, tar.TypeFifo: syscall.S_IFIFO}[m.Typeflag]
		err = fsutil.MakeNode(target, kind|0o600, unix.Mkdev(uint32(m.Devmajor), uint32(m.Devminor)))
	default:
		return fsutil.Replace(target, content, func(temp string) error { return x.dress(m, temp) })
	}
	if err != nil {
		return err
	}
	return x.dress(m, target)
}

func (x *extraction) permOf(m *member) uint32 {
	if x.samePerms {
		return uint32(m.Mode) & 0o7777
	}
	return uint32(m.Mode) & 0o777 &^ fsutil.Umask()
}

// ownerOf returns the owner that the archive gives a member here, or -1 twice.
func (x *extraction) ownerOf(m *member) (uid, gid int) {
	if !x.sameOwner {
		return -1, -1
	}
	local := func(kind, name string, stored int, lookUp func(*module.Call, string) (int, error)) int {
		if name == "" || x.numericIDs {
			return stored
		}
		if _, known := x.ids[kind+name]; !known {
			x.ids[kind+name], _ = lookUp(x.call, name)
		}
		if id := x.ids[kind+name]; id >= 0 {
			return id
		}
		return stored
	}
	return local("u", m.Uname, m.Uid, fsutil.UserID), local("g", m.Gname, m.Gid, fsutil.GroupID)
}

// dress gives a file the member's attributes, under the task's own.
func (x *extraction) dress(m *member, target string) error {
	info, err := os.Lstat(target)
	if err != nil {
		return err
	}
	uid, gid := x.ownerOf(m)
	taskUID, taskGID, err := x.attrs.IDs(x.call)
	if taskUID >= 0 {
		uid = taskUID
	}
	if taskGID >= 0 {
		gid = taskGID
	}
	if oldUID, oldGID := fsutil.Owner(info); err == nil && (uid >= 0 && uid != oldUID || gid >= 0 && gid != oldGID) {
		err = os.Lchown(target, uid, gid)
	}
	if err == nil && !fsutil.IsLink(info) {
		perm, _ := fsutil.ResolveMode(x.attrs.Mode, x.permOf(m), info.IsDir()) // it has been validated
		if !info.IsDir() || perm != fsutil.Perm(info) {
			err = fsutil.Chmod(target, perm)
		}
	}
	if err != nil || x.touch {
		return err
	}
	// A folder that was there may be another user's.
	if err := fsutil.SetModTime(target, m.ModTime); err != nil && (m.stale || !info.IsDir()) {
		return err
	}
	return nil
}

// applyAttrs gives the task's attributes to every member, and to the folders at the top that hold them.
func (x *extraction) applyAttrs() (changed bool, err error) {
	if x.attrs.IsZero() {
		return false, nil
	}
	names := map[string]bool{}
	if x.stripped {
		names["."] = true
	}
	for _, m := range x.members {
		top, _, _ := strings.Cut(m.name, "/")
		names[m.name], names[top] = true, true
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		if err := x.checkFolder(path.Dir(name)); err != nil {
			return changed, err
		}
		changes, err := x.attrs.Apply(x.call, x.pathOf(name))
		if changed = changed || changes.Any(); err != nil {
			return changed, err
		}
	}
	return changed, nil
}
