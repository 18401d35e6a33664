package archives

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// permOf returns the permissions that a member is to have, before the task's mode. current is the file that gets them.
func (x *extraction) permOf(m *member, current fs.FileInfo) uint32 {
	perm := uint32(m.Mode) & 0o7777
	if !x.samePerms {
		perm &= 0o777 &^ host.Umask()
	}
	switch {
	case m.isDir() && (x.isZip || !x.samePerms):
		perm |= fsutil.Perm(current) & 0o7000 // such as the setgid bit of the folder above
	case !m.isDir() && perm&(syscall.S_ISUID|syscall.S_ISGID) != 0 && x.changesHands(m):
		// As after chown, so that a program meant to run as its packer does not run as the task's owner.
		perm &^= syscall.S_ISUID
		if perm&syscall.S_IXGRP != 0 {
			perm &^= syscall.S_ISGID
		}
	}
	return perm
}

// changesHands reports whether the task gives a member another owner or group than tar would.
func (x *extraction) changesHands(m *member) bool {
	uid, gid := x.call.Process.Geteuid(), x.call.Process.Getegid()
	if x.sameOwner {
		uid, gid = x.ownerOf(m)
	}
	taskUID, taskGID, _ := x.attrs.IDs(x.call) // they have been looked up
	return taskUID >= 0 && taskUID != uid || taskGID >= 0 && taskGID != gid
}

// ownerOf returns the owner that the archive gives a member here, or -1 twice.
func (x *extraction) ownerOf(m *member) (uid, gid int) {
	if !x.sameOwner {
		return -1, -1
	}
	local := func(kind, name string, stored int, lookUp func(*host.Call, string) (int, error)) int {
		if strings.Trim(name, "0123456789") == "" || x.numericIDs {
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

// setAttrs gives a file the member's attributes, under the task's own.
func (x *extraction) setAttrs(m *member, target string) error {
	info, err := x.call.FS.Lstat(target)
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
		err = x.call.FS.Lchown(target, uid, gid)
	}
	if err == nil && !fsutil.IsLink(info) {
		perm, _ := fsutil.ResolveMode(x.attrs.Mode, x.permOf(m, info), info.IsDir()) // it has been validated
		if !info.IsDir() || perm != fsutil.Perm(info) {
			err = x.call.FS.Chmod(target, perm)
		}
	}
	if err != nil || x.touch {
		return err
	}
	// What was there already may be another user's.
	if err := x.call.FS.SetModTime(target, m.ModTime); err != nil && m.state == stale {
		return err
	}
	return nil
}

// applyAttrs gives the task's attributes to the named members, and to the folders at the top that hold them.
// A folder's name ends in a slash, so that where a link stands for it, the folder gets them.
func applyAttrs(c *host.Call, attrs *fsutil.Attrs, root string, names []string) (changed bool, err error) {
	if attrs.IsZero() {
		return false, nil
	}
	all := map[string]bool{}
	for _, name := range names {
		all[name] = true
		if top, _, _ := strings.Cut(name, "/"); top != "" {
			all[top] = true
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(all))) {
		changes, err := attrs.Apply(c, pathBelow(root, name))
		changed = changed || changes.Any()
		if err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// pathBelow returns where a member lies. Only tar's --absolute-names leaves one a leading slash.
func pathBelow(root, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return tree.Join(root, name)
}
