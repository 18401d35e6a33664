package mirror

import (
	"fmt"
	"io/fs"
)

// makeWay clears the place of an item that is of another kind than what is there.
// A folder goes only if all of it can, and not before the file that replaces it has arrived.
func (r *receiver) makeWay(item *Item, old fs.FileInfo) error {
	name := item.Entry.Name
	switch {
	case !old.IsDir() && item.Entry.IsDir():
		return r.remove(name)
	case !old.IsDir():
		return nil // a rename replaces it
	case r.OneFileSystem && !sameDevice(r.call.FS, r.folderOf(name), r.pathOf(name)):
		return refusal("cannot replace the mount point " + r.pathOf(name) + " with a file")
	}
	dryRun := r.DryRun
	r.DryRun = true
	err := r.removeFolder(name)
	r.DryRun = dryRun
	if err != nil || r.DryRun {
		return err
	}
	r.inTheWay[name] = true
	if item.Entry.IsFile() {
		return nil
	}
	return r.clearWay(name)
}

// clearWay removes the folder that makeWay has left at name, if any. Its content has been itemized.
func (r *receiver) clearWay(name string) error {
	if !r.inTheWay[name] {
		return nil
	}
	defer r.output.Truncate(r.output.Len())
	return r.removeFolder(name)
}

func (r *receiver) removeFolder(name string) error {
	cleared := !hasContent(r.call.FS, r.pathOf(name))
	// Backups beside their files would keep the folder from going.
	if !cleared && (r.Delete || r.Force) && (!r.Backup || r.BackupDir != "") {
		f, err := r.filterIn(name)
		if err == nil {
			cleared, err = r.deleteInside(name, f, true)
		}
		if err != nil {
			return err
		}
	}
	if !cleared {
		return fmt.Errorf("cannot replace the directory %s, which is not empty, with a file", r.pathOf(name))
	}
	return r.remove(name)
}

// vacate prepares name for what is about to be renamed or linked there.
func (r *receiver) vacate(name string) error {
	if err := r.clearWay(name); err != nil {
		return err
	}
	return r.backUp(name)
}
