package mirror

import (
	"fmt"
	"path"
	"slices"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

func (r *receiver) rootFilter() (filter, error) {
	f, err := newFilter(r.Rules, "", "")
	if err != nil {
		return f, err
	}
	return f.atRoot(r.call.FS, r.root)
}

// filterIn returns the rules that protect what is in one of the destination's folders.
func (r *receiver) filterIn(name string) (f filter, err error) {
	if known, read := r.filters[name]; read {
		return known, nil
	}
	if name != "." {
		f, err = r.filterIn(path.Dir(name))
	} else {
		f, err = r.rootFilter()
	}
	if err != nil {
		return f, err
	}
	if item := r.items[name]; item == nil || item.Shallow {
		f, err = f.pass(r.call.FS, r.pathOf(name), name)
	} else {
		f, err = f.enter(r.call.FS, r.pathOf(name), name)
	}
	if err == nil {
		r.filters[name] = f
	}
	return f, err
}

// mirroredFolders returns those whose extra content is to go, with their filters read.
func (r *receiver) mirroredFolders() (names []string, err error) {
	var top string
	for _, item := range r.Manifest.Items {
		name := item.Entry.Name
		if item.Top {
			top = name
		}
		placed := r.folders[name]
		if placed == nil || placed.fresh || !item.Entry.IsDir() || item.Shallow || r.OneFileSystem && !sameDevice(r.call.FS, r.pathOf(top), r.pathOf(name)) {
			continue
		}
		if _, err := r.filterIn(name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// sameDevice reports whether two folders are known to be on one file system.
func sameDevice(fsys host.FS, first, second string) bool {
	a, errA := fsys.Stat(first)
	b, errB := fsys.Stat(second)
	return errA == nil && errB == nil && fsutil.Sys(a).Dev == fsutil.Sys(b).Dev
}

// deleteExtras removes, from each folder whose content was listed, what the source lacks and no rule protects.
func (r *receiver) deleteExtras() error {
	if r.DeleteAfter {
		clear(r.filters) // those that have just arrived count
	}
	folders, err := r.mirroredFolders()
	for i := 0; err == nil && i < len(folders); i++ {
		_, err = r.deleteInside(folders[i], r.filters[folders[i]], false)
	}
	return err
}

// deleteInside deletes a folder's extra content, and reports whether none of that is left.
// doomed says that the folder itself is to go.
func (r *receiver) deleteInside(folder string, f filter, doomed bool) (cleared bool, err error) {
	if err := r.call.Ctx.Err(); err != nil {
		return false, err
	}
	children, err := r.call.FS.ReadDir(r.pathOf(folder))
	if err != nil {
		return false, err
	}
	protects := func(rule Rule) bool {
		return (rule.has("r") || !rule.has("s") && !r.DeleteExcluded) && (!doomed || !rule.has("p"))
	}
	cleared = true
	for _, folders := range []bool{true, false} {
		for _, child := range slices.Backward(children) {
			name := tree.Join(folder, child.Name())
			if child.IsDir() != folders || r.items[name] != nil {
				continue
			}
			isMount := folders && r.OneFileSystem && !sameDevice(r.call.FS, r.pathOf(folder), r.pathOf(name))
			gone := !isMount && !f.excludes(name, folders, protects)
			if gone {
				gone, err = r.deleteOne(name, folders, f)
				if err != nil {
					return false, err
				}
			}
			cleared = cleared && gone
		}
	}
	return cleared, nil
}

func (r *receiver) deleteOne(name string, isDir bool, f filter) (gone bool, err error) {
	shown := name
	if isDir {
		shown += "/"
		f, err = f.enter(r.call.FS, r.pathOf(name), name)
		if err != nil {
			return false, err
		}
		gone, err = r.deleteInside(name, f, true)
		if err != nil {
			return false, err
		} else if !gone || r.Backup && r.BackupDir == "" && !r.DryRun && hasContent(r.call.FS, r.pathOf(name)) {
			fmt.Fprintf(&r.output, "cannot delete non-empty directory: %s\n", printable(name))
			return false, nil
		}
	}
	r.changed = true
	fmt.Fprintf(&r.output, "*deleting   %s\n", printable(shown))
	return true, r.remove(name)
}

func hasContent(fsys host.FS, folder string) bool {
	children, _ := fsys.ReadDir(folder)
	return len(children) > 0
}

func (r *receiver) remove(name string) error {
	if r.DryRun {
		return nil
	}
	r.touch(name)
	if err := r.backUp(name); err != nil {
		return err
	}
	return r.call.FS.Remove(r.pathOf(name))
}
