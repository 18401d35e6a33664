package mirror

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/tree"
)

func (r *receiver) placeFolder(item *Item, old fs.FileInfo) error {
	name := item.Entry.Name
	differences := r.differences(item, old)
	r.folders[name] = &folder{fresh: old == nil, touched: differences != same}
	if old != nil {
		r.itemize('.', item, differences)
		return nil
	}
	if r.itemize('c', item, differences); r.DryRun || name == "." {
		return nil
	}
	r.touch(name)
	return os.Mkdir(r.pathOf(name), fs.FileMode(item.Entry.Perm()&0o777|0o700))
}

// finishFolders sets the attributes of folders last, since filling them changes their times.
func (r *receiver) finishFolders() error {
	for i := range slices.Backward(r.Manifest.Items) {
		item := &r.Manifest.Items[i]
		if placed := r.folders[item.Entry.Name]; placed != nil && placed.touched && item.Entry.IsDir() {
			if err := r.dress(item, r.pathOf(item.Entry.Name)+"/."); err != nil {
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
		if twin, _ := os.Lstat(r.pathOf(item.Twin)); written || old == nil || !os.SameFile(old, twin) {
			r.itemize('h', item, differences)
			r.twins = append(r.twins, item)
		}
		return nil
	}
	item.Twin = ""
	if r.written[name] = !r.current(item, target, old); !r.written[name] {
		return r.adjust(item, differences)
	}
	if r.touch(name); old == nil {
		if linked, err := r.linkToEarlier(item); linked {
			return err
		}
	}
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
	case old == nil || old.Size() != item.Entry.Size:
		return false
	case r.Checksum:
		sum, _ := fsutil.Checksum(path, "sha1")
		return sum == item.Entry.Sum
	}
	return r.SizeOnly || !r.IgnoreTimes && r.sameTime(item, old)
}

// linkToEarlier makes the file a hard link to the same one in a --link-dest folder, if there is such.
func (r *receiver) linkToEarlier(item *Item) (linked bool, err error) {
	for _, folder := range r.LinkDest {
		if folder = r.call.ExpandPath(folder); !filepath.IsAbs(folder) {
			folder = tree.Join(r.root, folder)
		}
		earlier := tree.Join(folder, item.Entry.Name)
		info, _ := fsutil.Lstat(earlier)
		if info == nil || !info.Mode().IsRegular() || !r.current(item, earlier, info) || r.differences(item, info) != same {
			continue
		}
		if r.itemize('h', item, created); r.DryRun {
			return true, nil
		}
		return true, fsutil.HardLink(earlier, r.pathOf(item.Entry.Name))
	}
	return false, nil
}

// adjust sets the attributes of something that is otherwise right.
func (r *receiver) adjust(item *Item, differences flags) error {
	if r.itemize('.', item, differences); differences == same || r.DryRun {
		return nil
	}
	return r.dress(item, r.pathOf(item.Entry.Name))
}

// placeOther places a link, device, pipe or socket.
func (r *receiver) placeOther(item *Item, old fs.FileInfo) error {
	entry, target := &item.Entry, r.pathOf(item.Entry.Name)
	differences := r.differences(item, old)
	if old != nil {
		link, _ := os.Readlink(target)
		if link == entry.Link && uint64(fsutil.Sys(old).Rdev) == item.Device { //nolint:unconvert // 32 bits on macOS
			return r.adjust(item, differences)
		}
		differences = r.withContent(differences, item, old)
	}
	if r.itemize('c', item, differences); r.DryRun {
		return nil
	}
	r.touch(entry.Name)
	err := r.backUp(entry.Name)
	if err == nil && entry.IsLink() {
		err = fsutil.Symlink(entry.Link, target)
	} else if err == nil {
		err = fsutil.MakeNode(target, entry.Mode, item.Device)
	}
	if err != nil {
		return err
	}
	return r.dress(item, target)
}
