package mirror

import (
	"io/fs"
	"slices"
	"syscall"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/acl"
)

// idMap turns the sender's owners into the receiver's, or -1 where the receiver does not set them.
type idMap struct {
	root          bool
	users, groups map[int]int
}

func newIDMap(c *host.Call, job *Job) (idMap, error) {
	m := idMap{root: c.Process.Geteuid() == 0, users: map[int]int{}, groups: map[int]int{}}
	forcedUID, forcedGID, err := (&fsutil.Attrs{Owner: job.User, Group: job.UserGroup}).IDs(c)
	translate := func(id, forced int, name string, lookUp func(*host.Call, string) (int, error)) int {
		if forced >= 0 {
			return forced
		} else if name == "" || id == 0 {
			return id
		} else if local, err := lookUp(c, name); err == nil {
			return local
		}
		return id
	}
	mine, _ := c.Process.Getgroups()
	for _, item := range job.Manifest.Items {
		uid, gid := item.Entry.UID, item.Entry.GID
		if _, known := m.users[uid]; !known {
			m.users[uid] = -1
			if job.Owner && m.root {
				m.users[uid] = translate(uid, forcedUID, job.Manifest.Users[uid], fsutil.UserID)
			}
		}
		if _, known := m.groups[gid]; !known {
			local := translate(gid, forcedGID, job.Manifest.Groups[gid], fsutil.GroupID)
			m.groups[gid] = -1
			if job.Group && (m.root || local == c.Process.Getegid() || slices.Contains(mine, local)) {
				m.groups[gid] = local
			}
		}
	}
	return m, err
}

// settleAttributes rewrites an item's owner and mode to those that it is to have here.
func (r *receiver) settleAttributes(item *Item, old fs.FileInfo) {
	entry := &item.Entry
	entry.UID, entry.GID = r.ids.users[entry.UID], r.ids.groups[entry.GID]
	perm := changeMode(r.ModeChanges, entry.Perm(), entry.IsDir())
	switch {
	case r.Perms:
	case old == nil:
		perm &= acl.NewPerms(r.call.FS, r.folderOf(entry.Name))
	case !r.Executability || !entry.IsFile() || (perm&0o111 == 0) == (fsutil.Perm(old)&0o111 == 0):
		perm = fsutil.Perm(old)
	case perm&0o111 == 0:
		perm = fsutil.Perm(old) &^ 0o111
	default:
		perm = fsutil.Perm(old) | fsutil.Perm(old)&0o444>>2
	}
	entry.Mode = entry.Kind() | perm
}

func (r *receiver) keepsTime(item *Item) bool {
	return r.Times && (!r.OmitDirTimes || !item.Entry.IsDir()) && (!r.OmitLinkTimes || !item.Entry.IsLink())
}

func (r *receiver) sameTime(item *Item, old fs.FileInfo) bool {
	gap := old.ModTime().Unix() - time.Unix(0, item.Entry.ModTime).Unix()
	return max(gap, -gap) <= r.ModifyWindow
}

// setAttrs gives the file at path the item's attributes.
func (r *receiver) setAttrs(item *Item, path string) error {
	entry := &item.Entry
	if entry.UID >= 0 || entry.GID >= 0 {
		if err := r.call.FS.Lchown(path, entry.UID, entry.GID); err != nil {
			return err
		}
	}
	if !entry.IsLink() {
		if err := r.setMode(item, path); err != nil {
			return err
		}
	}
	if !r.keepsTime(item) {
		return nil
	}
	return r.call.FS.SetModTime(path, time.Unix(0, entry.ModTime))
}

func (r *receiver) setMode(item *Item, path string) error {
	perm := item.Entry.Perm()
	if item.Entry.IsDir() {
		// It may be another user's, or have taken setgid from its parent.
		info, err := r.call.FS.Stat(path)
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
	return r.call.FS.Chmod(path, perm)
}
