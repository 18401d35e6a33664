package shadow

import (
	"syscall"

	"hoist/runner/internal/host"
)

func (f *files) RenameOver(from, to string) error { return f.rename(from, to, true) }
func (f *files) RenameNew(from, to string) error  { return f.rename(from, to, false) }

func (f *files) rename(fromPath, toPath string, replaces bool) error {
	defer f.lock()()
	from, err := f.walk(fromPath, keepName)
	if err != nil {
		return err
	}
	to, err := f.walk(toPath, keepName)
	if err != nil {
		return err
	}
	if err := f.checkRenameNames(from, to, replaces); err != nil {
		return err
	}
	if to.exists() && to.id() == from.id() {
		return nil
	}
	if err := f.mayRename(from.place, to.place); err != nil {
		return err
	}
	if to.exists() {
		f.unlink(to.place)
	}
	f.detach(from.place)
	if from.isDir() {
		f.movePaths(from.path, to.path)
		f.journal.altered[from.id()] = true
	}
	f.update(from.place, func(n *node) {
		n.Path = to.path
		n.Varying &^= host.VariesName
		n.stamp(host.VariesChanged)
	})
	f.attach(to.place, from.node)
	return nil
}

// checkRenameNames has the checks that come before any permission, in the kernel's order.
func (f *files) checkRenameNames(from, to arrival, replaces bool) error {
	switch {
	case from.named() && !to.named() && !replaces:
		return syscall.EEXIST
	case !from.named() || !to.named():
		return syscall.EBUSY
	case f.mountOf(from.parent.path) != f.mountOf(to.parent.path):
		return syscall.EXDEV
	}
	if err := f.mayChange(from.parent); err != nil {
		return err
	}
	switch {
	case !from.exists():
		return syscall.ENOENT
	case to.exists() && !replaces:
		return syscall.EEXIST
	case atOrBelow(to.parent.path, from.path):
		return syscall.EINVAL
	case atOrBelow(from.parent.path, to.path):
		return syscall.ENOTEMPTY
	case !from.isDir() && (from.slash || to.slash):
		return syscall.ENOTDIR
	}
	return nil
}

func (f *files) mayRename(from, to *place) error {
	if err := f.mayRemove(from); err != nil {
		return err
	}
	if err := f.mayReplace(to, from.isDir()); err != nil {
		return err
	}
	if from.isDir() && from.parent.id() != to.parent.id() {
		if err := f.may(from, mayWrite); err != nil { // its entry ".." changes
			return err
		}
	}
	switch {
	case f.isMountPoint(from) || f.isMountPoint(to):
		return syscall.EBUSY
	case from.parent.Stat.Dev != to.parent.Stat.Dev: // two subvolumes of one mount
		return syscall.EXDEV
	case from.isDir() && f.hasMountBelow(from):
		return f.giveUp("moves " + from.path + ", in which something is mounted")
	case from.isDir() && !from.isMade() && f.mountOf(from.path).kind == "overlay":
		f.assume("moves the folder " + from.path + ", which an overlay file system may refuse")
	}
	if to.exists() && to.isDir() {
		return f.checkEmpty(to)
	}
	return nil
}

func (f *files) mayReplace(at *place, withFolder bool) error {
	if !at.exists() {
		return f.may(at.parent, mayWrite|maySearch)
	}
	switch err := f.mayRemove(at); {
	case err != nil:
		return err
	case withFolder && !at.isDir():
		return syscall.ENOTDIR
	case !withFolder && at.isDir():
		return syscall.EISDIR
	}
	return nil
}
