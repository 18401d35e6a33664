package mirror

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
)

// idMap turns the sender's owners into the receiver's, or -1 where the receiver does not set them.
type idMap struct {
	root          bool
	users, groups map[int]int
}

func newIDMap(c *module.Call, job *Job) (idMap, error) {
	m := idMap{root: os.Geteuid() == 0, users: map[int]int{}, groups: map[int]int{}}
	forcedUID, forcedGID, err := (&fsutil.Attrs{Owner: job.User, Group: job.UserGroup}).IDs(c)
	translate := func(id, forced int, name string, lookUp func(*module.Call, string) (int, error)) int {
		if forced >= 0 {
			return forced
		} else if name == "" || id == 0 {
			return id
		} else if local, err := lookUp(c, name); err == nil {
			return local
		}
		return id
	}
	mine, _ := os.Getgroups()
	for _, item := range job.Manifest.Items {
		uid, gid := item.Entry.UID, item.Entry.GID
		if _, known := m.users[uid]; !known {
			if m.users[uid] = -1; job.Owner && m.root {
				m.users[uid] = translate(uid, forcedUID, job.Manifest.Users[uid], fsutil.UserID)
			}
		}
		if _, known := m.groups[gid]; !known {
			local := translate(gid, forcedGID, job.Manifest.Groups[gid], fsutil.GroupID)
			if m.groups[gid] = -1; job.Group && (m.root || local == os.Getegid() || slices.Contains(mine, local)) {
				m.groups[gid] = local
			}
		}
	}
	return m, err
}

// settleAttributes rewrites an item's owner and mode to those that it is to have here.
func (r *receiver) settleAttributes(item *Item, old fs.FileInfo) (err error) {
	entry := &item.Entry
	entry.UID, entry.GID = r.ids.users[entry.UID], r.ids.groups[entry.GID]
	perm, clauses := entry.Perm(), r.FileMode
	if entry.IsDir() {
		clauses = r.DirMode
	}
	for _, clause := range clauses {
		if perm, err = fsutil.ResolveMode(clause, perm, entry.IsDir()); err != nil {
			return err
		}
	}
	switch {
	case r.Perms:
	case old == nil:
		perm &= 0o777 &^ fsutil.Umask()
	case !r.Executability || !entry.IsFile() || (perm&0o111 == 0) == (fsutil.Perm(old)&0o111 == 0):
		perm = fsutil.Perm(old)
	case perm&0o111 == 0:
		perm = fsutil.Perm(old) &^ 0o111
	default:
		perm = fsutil.Perm(old) | fsutil.Perm(old)&0o444>>2
	}
	entry.Mode = entry.Kind() | perm
	return nil
}

func (r *receiver) keepsTime(item *Item) bool {
	return r.Times && (!r.OmitDirTimes || !item.Entry.IsDir()) && (!r.OmitLinkTimes || !item.Entry.IsLink())
}

func (r *receiver) sameTime(item *Item, old fs.FileInfo) bool {
	gap := old.ModTime().Unix() - time.Unix(0, item.Entry.ModTime).Unix()
	return max(gap, -gap) <= r.ModifyWindow
}

// dress gives the file at path the item's attributes.
func (r *receiver) dress(item *Item, path string) error {
	entry := &item.Entry
	if entry.UID >= 0 || entry.GID >= 0 {
		if err := os.Lchown(path, entry.UID, entry.GID); err != nil {
			return err
		}
	}
	if !entry.IsLink() {
		if err := r.setXattrs(item, path); err != nil {
			return err
		}
		if err := r.setMode(item, path); err != nil {
			return err
		}
	}
	if !r.keepsTime(item) {
		return nil
	}
	return fsutil.SetModTime(path, time.Unix(0, entry.ModTime))
}

func (r *receiver) setMode(item *Item, path string) error {
	perm := item.Entry.Perm()
	if item.Entry.IsDir() {
		// It may be another user's, or have taken setgid from its parent.
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if !r.Perms {
			perm |= fsutil.Perm(info) & syscall.S_ISGID
		}
		if perm == fsutil.Perm(info) {
			return nil
		}
	}
	return fsutil.Chmod(path, perm)
}

func (o *Options) keepsXattr(name string) bool {
	if strings.HasPrefix(name, "system.") {
		return o.ACLs && strings.HasPrefix(name, "system.posix_acl_")
	}
	return o.Xattrs && (strings.HasPrefix(name, "user.") || os.Geteuid() == 0)
}

// keptXattrs returns those extended attributes of path that --acls and --xattrs are about.
func (o *Options) keptXattrs(path string) (map[string][]byte, error) {
	if !o.ACLs && !o.Xattrs {
		return nil, nil
	}
	all, err := fsutil.Xattrs(path)
	maps.DeleteFunc(all, func(name string, _ []byte) bool { return !o.keepsXattr(name) })
	return all, err
}

// xattrChanges returns the extended attributes of path that differ from the item's, with nil for one to remove.
func (r *receiver) xattrChanges(item *Item, path string) map[string][]byte {
	if !r.ACLs && !r.Xattrs || item.Entry.IsLink() {
		return nil
	}
	current, _ := r.keptXattrs(path)
	changes := map[string][]byte{}
	for name := range current {
		if _, wanted := item.Xattrs[name]; !wanted && name != "security.selinux" {
			changes[name] = nil
		}
	}
	for name, data := range item.Xattrs {
		if old, has := current[name]; r.keepsXattr(name) && (!has || !bytes.Equal(old, data)) {
			changes[name] = append([]byte{}, data...)
		}
	}
	return changes
}

func (r *receiver) setXattrs(item *Item, path string) error {
	for name, data := range r.xattrChanges(item, path) {
		if data != nil {
			if err := fsutil.SetXattr(path, name, data); err != nil {
				return err
			}
		} else if err := unix.Lremovexattr(path, name); err != nil {
			return fmt.Errorf("cannot remove %s from %s: %w", name, path, err)
		}
	}
	return nil
}
