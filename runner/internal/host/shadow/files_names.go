package shadow

import (
	"cmp"
	"io/fs"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
)

func (f *files) Mknod(path string, mode uint32, device uint64) error {
	defer f.lock()()
	return pathError("mknod", path, f.mknod(path, mode, device))
}

func (f *files) mknod(path string, mode uint32, device uint64) error {
	kind := cmp.Or(mode&syscall.S_IFMT, syscall.S_IFREG)
	isDevice := kind == syscall.S_IFCHR || kind == syscall.S_IFBLK
	at, err := f.vacancy(path, false)
	if err != nil {
		return err
	}
	if isDevice && (!f.who.can(capMknod) || userIDs() != nil) {
		return syscall.EPERM
	}
	n := f.newNode(at, kind, mode&0o7777)
	if isDevice {
		f.assume("makes the device " + at.path + ", which the kernel may refuse")
		assign(&n.Stat.Rdev, device)
	}
	return f.add(at, n)
}

func (f *files) Mkdir(path string, perm fs.FileMode) error {
	defer f.lock()()
	at, err := f.vacancy(path, true)
	if err != nil {
		return pathError("mkdir", path, err)
	}
	bits := uint32(perm.Perm())
	if perm&fs.ModeSticky != 0 {
		bits |= syscall.S_ISVTX
	}
	return pathError("mkdir", path, f.add(at, f.newNode(at, syscall.S_IFDIR, bits)))
}

func (f *files) Symlink(target, path string) error {
	defer f.lock()()
	if err := checkPath(target); err != nil {
		return linkError("symlink", target, path, err)
	}
	at, err := f.vacancy(path, false)
	if err != nil {
		return linkError("symlink", target, path, err)
	}
	n := f.newNode(at, syscall.S_IFLNK, 0o777)
	n.Target, n.Stat.Size = target, int64(len(target))
	return linkError("symlink", target, path, f.add(at, n))
}

func (f *files) Link(target, path string) error {
	defer f.lock()()
	return linkError("link", target, path, f.link(target, path))
}

func (f *files) link(target, path string) error {
	source, err := f.find(target, keepLink)
	if err != nil {
		return err
	}
	at, err := f.freeName(path, false)
	switch {
	case err != nil:
		return err
	case f.mountOf(source.path) != f.mountOf(at.path):
		return syscall.EXDEV
	case !f.mayLink(source):
		return syscall.EPERM
	}
	if err := f.may(at.parent, mayWrite|maySearch); err != nil {
		return err
	}
	if source.isDir() || f.lockingFlags(source) != 0 {
		return syscall.EPERM
	}
	f.update(source, func(n *node) {
		n.Stat.Nlink++
		n.stamp(host.VariesChanged)
	})
	f.attach(at, source.node)
	return nil
}

// freeName returns the place of a path that nothing has, on a file system that takes changes.
func (f *files) freeName(path string, forFolder bool) (*place, error) {
	at, err := f.walk(path, keepName)
	switch {
	case err != nil:
		return nil, err
	case at.exists():
		return nil, syscall.EEXIST
	case at.slash && !forFolder:
		return nil, syscall.ENOENT
	}
	return at.place, f.mayChange(at.place)
}

// vacancy is freeName in a folder that the user may add to.
func (f *files) vacancy(path string, forFolder bool) (*place, error) {
	at, err := f.freeName(path, forFolder)
	if err != nil {
		return nil, err
	}
	return at, f.may(at.parent, mayWrite|maySearch)
}

func (f *files) add(at *place, n *node) error {
	if err := f.reserve(n.cost()); err != nil {
		return err
	}
	f.replace(n.id(), n)
	f.attach(at, n)
	return nil
}

// newNode returns a file as the kernel would make it at a place, with all that it takes from its folder.
func (f *files) newNode(at *place, kind, perm uint32) *node {
	const block = 4096
	folder, system := at.parent, f.mountOf(at.path)
	n := &node{Path: at.path, Altered: true, Xattrs: map[string]xattr{}, Varying: host.VariesInode | host.VariesBlocks}
	n.Stat = syscall.Stat_t{Dev: folder.Stat.Dev, Ino: newNumber(), Nlink: 1, Uid: f.who.uid, Gid: f.who.gid, Blksize: folder.Stat.Blksize}
	assign(&n.Stat.Mode, uint64(kind))
	n.stamp(host.VariesTimes)
	if folder.perm()&syscall.S_ISGID != 0 {
		n.Stat.Gid = folder.Stat.Gid
		if n.isDir() {
			perm |= syscall.S_ISGID
		}
	}
	n.setPerm(f.inheritACL(n, folder, perm))
	f.inheritLabel(n, folder)
	f.inheritFlags(n, folder)
	switch {
	case n.isFile():
		n.Version = newNumber()
	case n.isDir():
		n.Stat.Size, n.Stat.Blocks, n.Stat.Nlink = block, block/512, 2
		if !system.isExt() {
			n.Varying |= host.VariesSize
		}
		if !system.countsFolders() {
			n.Varying |= host.VariesLinks
		}
	}
	return n
}

// inheritACL gives a new file its folder's default ACL, and returns the mode that this leaves it, or else the umask.
func (f *files) inheritACL(n *node, folder *place, perm uint32) uint32 {
	if n.isLink() {
		return perm
	}
	inherited := f.aclOf(folder, posixacl.Default)
	if inherited == nil {
		return perm &^ host.Umask()
	}
	perm &= posixacl.Mode(inherited) | 0o7000
	if inherited.beyondMode() {
		n.Xattrs[posixacl.Access] = inherited.withMode(perm).xattr()
	}
	if n.isDir() {
		n.Xattrs[posixacl.Default] = inherited.xattr()
	}
	return perm
}
