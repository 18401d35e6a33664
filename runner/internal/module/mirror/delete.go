package mirror

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"hoist/runner/internal/module/tree"
)

// deleteExtras removes, from each folder whose content was listed, what the source lacks and no rule protects.
func (r *receiver) deleteExtras() error {
	outer, err := newFilter(r.Rules, "", "")
	if err == nil {
		outer, err = outer.atRoot(r.root)
	}
	if err == nil && r.items["."] == nil && len(r.items) > 0 {
		outer, err = outer.enter(r.root, ".")
	}
	filters := map[string]filter{".": outer}
	for i := 0; err == nil && i < len(r.Manifest.Items); i++ {
		item := &r.Manifest.Items[i]
		name := item.Entry.Name
		if placed := r.folders[name]; placed == nil || placed.fresh || !item.Entry.IsDir() {
			continue
		}
		if filters[name], err = filters[path.Dir(name)].enter(r.pathOf(name), name); err == nil && !item.Shallow {
			_, err = r.deleteInside(name, filters[name], false)
		}
	}
	return err
}

// deleteInside deletes a folder's extra content, and reports whether none of that is left.
// doomed says that the folder itself is to go.
func (r *receiver) deleteInside(folder string, f filter, doomed bool) (cleared bool, err error) {
	children, err := os.ReadDir(r.pathOf(folder))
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
			gone := !f.excludes(name, folders, protects)
			if gone {
				if gone, err = r.deleteOne(name, folders, f); err != nil {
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
		if f, err = f.enter(r.pathOf(name), name); err != nil {
			return false, err
		}
		if gone, err = r.deleteInside(name, f, true); err != nil {
			return false, err
		} else if !gone || r.Backup && r.BackupDir == "" && hasContent(r.pathOf(name)) {
			fmt.Fprintf(&r.output, "cannot delete non-empty directory: %s\n", name)
			return false, nil
		}
	}
	r.changed = true
	fmt.Fprintf(&r.output, "*deleting   %s\n", shown)
	return true, r.remove(name)
}

func hasContent(folder string) bool {
	children, _ := os.ReadDir(folder)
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
	return os.Remove(r.pathOf(name))
}

// makeWay clears the place of an item that is of another kind than what is there.
func (r *receiver) makeWay(item *Item, old fs.FileInfo) error {
	name := item.Entry.Name
	if !old.IsDir() && !item.Entry.IsDir() {
		return nil // a rename replaces it
	}
	if old.IsDir() && hasContent(r.pathOf(name)) {
		f, err := newFilter(r.Rules, "", "")
		cleared := false
		if err == nil && (r.Delete || r.Force) {
			cleared, err = r.deleteInside(name, f, true)
		}
		if err != nil {
			return err
		} else if !cleared {
			return fmt.Errorf("cannot replace the directory %s, which is not empty, with a file", r.pathOf(name))
		}
	}
	return r.remove(name)
}
