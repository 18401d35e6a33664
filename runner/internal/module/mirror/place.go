package mirror

import (
	"io/fs"
	"slices"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

func (r *receiver) placeFolder(item *Item, old fs.FileInfo) error {
	name := item.Entry.Name
	differences := r.differences(item, old)
	r.folders[name] = &folder{fresh: old == nil, touched: differences != same}
	if old != nil {
		r.itemize('.', item, differences)
	} else {
		r.itemize('c', item, differences)
	}
	if r.DryRun || differences == same {
		return nil
	}
	if old == nil && name != "." {
		r.touch(name)
		if err := r.call.FS.Mkdir(r.pathOf(name), fs.FileMode(item.Entry.Perm()&0o777|0o700)); err != nil {
			return err
		}
	}
	return r.settleSetgid(item)
}

// settleSetgid gives a folder that bit, or takes it away, before it decides the group of the new content.
func (r *receiver) settleSetgid(item *Item) error {
	if !r.Perms || r.Group {
		return nil
	}
	target := r.pathOf(item.Entry.Name) + "/."
	info, err := r.call.FS.Stat(target)
	if err != nil || (fsutil.Perm(info)^item.Entry.Perm())&syscall.S_ISGID == 0 {
		return err
	}
	return r.call.FS.Chmod(target, fsutil.Perm(info)^syscall.S_ISGID)
}

// finishFolders sets the attributes of folders last, since filling them changes their times.
func (r *receiver) finishFolders() error {
	for i := range slices.Backward(r.Manifest.Items) {
		item := &r.Manifest.Items[i]
		if placed := r.folders[item.Entry.Name]; placed != nil && placed.touched && item.Entry.IsDir() {
			if err := r.setAttrs(item, r.pathOf(item.Entry.Name)+"/."); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *receiver) placeFile(index int, old fs.FileInfo) error {
	item := &r.Manifest.Items[index]
	name, target := item.Entry.Name, r.pathOf(item.Entry.Name)
	if old != nil && r.Update && old.ModTime().Unix()-item.Entry.ModTime/1e9 > r.ModifyWindow {
		return nil
	}
	differences := r.differences(item, old)
	if written, placed := r.written[item.Twin]; placed {
		if twin, _ := r.call.FS.Lstat(r.pathOf(item.Twin)); written || old == nil || !host.SameFile(old, twin) {
			r.itemize('h', item, differences)
			r.twins = append(r.twins, item)
		}
		return nil
	}
	item.Twin = ""
	if taken, err := r.linkFromLinkDest(item, old); taken {
		r.written[name] = true
		return err
	}
	r.written[name] = !r.current(item, target, old)
	if !r.written[name] {
		return r.adjust(item, differences)
	}
	r.touch(name)
	update := byte('>')
	if r.Pushed {
		update = '<'
	}
	r.itemize(update, item, r.withContent(differences, item, old))
	r.wanted = append(r.wanted, index)
	return nil
}

// current reports whether the file at path counts as having the item's content.
func (r *receiver) current(item *Item, path string, old fs.FileInfo) bool {
	switch {
	case old == nil:
		return false
	case !item.Entry.IsFile():
		link, _ := r.call.FS.Readlink(path)
		return link == item.Entry.Link && uint64(fsutil.Sys(old).Rdev) == item.Device //nolint:unconvert // 32 bits on macOS
	case old.Size() != item.Entry.Size:
		return false
	case r.Checksum:
		sum, _ := fsutil.Checksum(r.call.FS, path, "sha1")
		return sum == item.Entry.Sum
	}
	return r.SizeOnly || !r.IgnoreTimes && r.sameTime(item, old)
}

// adjust sets the attributes of something that is otherwise right.
func (r *receiver) adjust(item *Item, differences flags) error {
	r.itemize('.', item, differences)
	if differences == same || r.DryRun {
		return nil
	}
	return r.setAttrs(item, r.pathOf(item.Entry.Name))
}

// placeOther places a link, device, pipe or socket.
func (r *receiver) placeOther(item *Item, old fs.FileInfo) error {
	entry, target := &item.Entry, r.pathOf(item.Entry.Name)
	differences := r.differences(item, old)
	if old != nil {
		if r.current(item, target, old) {
			return r.adjust(item, differences)
		}
		differences = r.withContent(differences, item, old)
	} else if taken, err := r.linkFromLinkDest(item, nil); taken {
		return err
	}
	r.itemize('c', item, differences)
	if r.DryRun {
		return nil
	}
	r.touch(entry.Name)
	err := r.backUp(entry.Name)
	if err == nil && entry.IsLink() {
		err = fsutil.Symlink(r.call.FS, entry.Link, target)
	} else if err == nil {
		err = fsutil.MakeNode(r.call.FS, target, entry.Mode, item.Device)
	}
	if err != nil {
		return err
	}
	return r.setAttrs(item, target)
}
