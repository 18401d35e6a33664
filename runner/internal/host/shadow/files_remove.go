package shadow

import (
	"cmp"
	"path/filepath"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

func (f *files) Rmdir(path string) error {
	defer f.lock()()
	at, err := f.walk(path, keepName)
	if err != nil {
		return err
	}
	return f.rmdir(at)
}

func (f *files) Remove(path string) error {
	defer f.lock()()
	at, err := f.walk(path, keepName)
	if err == nil {
		err = f.remove(at)
	}
	return pathError("remove", path, err)
}

func (f *files) remove(at arrival) error {
	if at.exists() && at.isDir() {
		return f.rmdir(at)
	}
	if err := f.mayChange(at.parent); err != nil {
		return err
	}
	switch {
	case !at.exists():
		return syscall.ENOENT
	case at.slash:
		return cmp.Or(f.mayRemove(at.place), error(syscall.ENOTDIR))
	}
	if err := f.mayRemove(at.place); err != nil {
		return err
	}
	if f.isMountPoint(at.place) {
		return syscall.EBUSY
	}
	f.unlink(at.place)
	return nil
}

func (f *files) rmdir(at arrival) error {
	switch at.last {
	case "":
		return syscall.EBUSY
	case ".":
		return syscall.EINVAL
	case "..":
		return syscall.ENOTEMPTY
	}
	if err := f.mayChange(at.parent); err != nil {
		return err
	}
	if !at.exists() {
		return syscall.ENOENT
	}
	if err := f.mayRemove(at.place); err != nil {
		return err
	}
	switch {
	case !at.isDir():
		return syscall.ENOTDIR
	case f.isMountPoint(at.place):
		return syscall.EBUSY
	}
	if err := f.checkEmpty(at.place); err != nil {
		return err
	}
	f.unlink(at.place)
	return nil
}

func (f *files) checkEmpty(folder *place) error {
	names, err := f.namesIn(folder)
	if err != nil {
		return f.giveUp("removes " + folder.path + " if it is empty, which its user cannot see")
	}
	f.noteListed(folder)
	if len(names) > 0 {
		return syscall.ENOTEMPTY
	}
	return nil
}

// unlink removes a name, and the node with its last one.
func (f *files) unlink(at *place) {
	f.detach(at)
	for name := range f.tree.names[at.id()] {
		f.setName(at.id(), name, nil)
	}
	known := at.Path
	f.update(at, func(n *node) {
		n.Path = cmp.Or(known, at.path) // another name, if the node has one
		n.stamp(host.VariesChanged)
		if n.isDir() {
			n.Stat.Nlink = 0
		} else if !n.isGone() {
			n.Stat.Nlink--
		}
	})
}

func (f *files) RemoveAll(path string) error {
	if path == "" {
		return nil
	}
	if path == "." || strings.HasSuffix(path, "/.") {
		return pathError("RemoveAll", path, syscall.EINVAL)
	}
	defer f.lock()()
	if f.removeObscured(f.peek(path, keepName)) {
		return nil
	}
	at, err := f.walk(path, keepName)
	switch {
	case isMissing(err):
		return nil
	case err != nil:
		return pathError("unlinkat", path, err)
	case !at.named():
		return pathError("unlinkat", path, f.giveUp("removes "+path+", which does not end in a name"))
	}
	if err := f.remove(at); err == nil || isMissing(err) {
		return nil
	}
	if err := f.may(at.parent, mayRead); err != nil {
		return pathError("open", filepath.Dir(strings.TrimRight(path, "/")), err)
	}
	return f.removeTree(at.place, strings.TrimRight(path, "/"))
}

// removeTree removes all that it can, and returns the first error, as os.RemoveAll does.
func (f *files) removeTree(at *place, shown string) error {
	if f.removeObscured(at) || !at.exists() {
		return nil
	}
	var inside error
	if at.isDir() {
		inside = f.removeInside(at, shown)
		f.refresh(at)
	}
	err := f.remove(arrival{place: at, last: at.name})
	if err == nil || host.IsUnforeseen(err) {
		return pathError("unlinkat", shown, err)
	}
	return cmp.Or(inside, pathError("unlinkat", shown, err))
}

func (f *files) removeInside(folder *place, shown string) (first error) {
	if err := f.may(folder, mayRead); err != nil {
		return pathError("openfdat", shown, err)
	}
	names, err := f.namesIn(folder)
	if err != nil {
		return pathError("openfdat", shown, f.diskError(folder, err))
	}
	for _, name := range names {
		if err := f.may(folder, maySearch); err != nil {
			return pathError("unlinkat", shown+"/"+name, err)
		}
		at, err := f.child(folder, name)
		if err != nil {
			return pathError("unlinkat", shown+"/"+name, f.diskError(folder, err))
		}
		first = cmp.Or(first, f.removeTree(at, shown+"/"+name))
	}
	return first
}
