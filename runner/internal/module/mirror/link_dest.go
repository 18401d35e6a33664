package mirror

import (
	"io/fs"
	"path/filepath"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// linkFromLinkDest makes the item a hard link to the same file in a --link-dest folder, if there is such.
func (r *receiver) linkFromLinkDest(item *Item, old fs.FileInfo) (taken bool, err error) {
	for _, folder := range r.LinkDest {
		folder = r.call.ExpandPath(folder)
		if !filepath.IsAbs(folder) {
			folder = tree.Join(r.root, folder)
		}
		name := item.Entry.Name
		if r.single != "" {
			name = filepath.Base(r.single)
		}
		earlier := tree.Join(folder, name)
		info, _ := fsutil.Lstat(r.call.FS, earlier)
		if info == nil || kindOf(info) != item.Entry.Kind() || !r.current(item, earlier, info) || r.differences(item, info) != same {
			continue
		}
		if old != nil && host.SameFile(old, info) {
			return false, nil
		}
		r.itemize('h', item, created)
		if r.DryRun {
			return true, nil
		}
		r.touch(item.Entry.Name)
		if err := r.clearWay(item.Entry.Name); err != nil {
			return true, err
		}
		return true, fsutil.HardLink(r.call.FS, earlier, r.pathOf(item.Entry.Name))
	}
	return false, nil
}
