package shadow

import "syscall"

// The chattr flags that the shadow knows the rules of.
const (
	flagImmutable = 0x10
	flagAppend    = 0x20
	flagNoDump    = 0x40
	flagNoAtime   = 0x80
	flagExtents   = 0x80000
	// inheritedFlags go from a folder to what is made in it: s, u, c, S, d, A, j, t and C.
	inheritedFlags = 0x1 | 0x2 | 0x4 | 0x8 | flagNoDump | flagNoAtime | 0x4000 | 0x8000 | 0x800000
)

// flagsOf fails where the file system has none.
func (f *files) flagsOf(at *place) (flags uint32, version *uint32, err error) {
	if !at.isFile() && !at.isDir() {
		return 0, nil, syscall.ENOTTY // opening a device may act on it
	}
	flags, version, err = f.disk.Flags(nearestOnDisk(at))
	if at.Flags != nil {
		return *at.Flags, version, nil
	}
	if at.isMade() && err == nil {
		flags &= inheritedFlags | flagExtents
	}
	return flags, version, bare(err)
}

// lockingFlags returns those of a file's flags that forbid changes. Flags that this user cannot read are taken for none.
func (f *files) lockingFlags(at *place) uint32 {
	if at.Flags != nil {
		return *at.Flags & (flagImmutable | flagAppend)
	}
	if at.isMade() || f.mountOf(at.path).isKernel() {
		return 0
	}
	flags, _, _ := f.flagsOf(at)
	return flags & (flagImmutable | flagAppend)
}

// inheritFlags is needed only where the folder's flags are the shadow's. Otherwise flagsOf finds them on the disk.
func (f *files) inheritFlags(n *node, folder *place) {
	if folder.Flags != nil && (n.isFile() || n.isDir()) {
		n.Flags = new(*folder.Flags & (inheritedFlags | flagExtents))
	}
}

// openForFlags returns what is at a path, if the user may open it.
func (f *files) openForFlags(path string) (*place, error) {
	at, err := f.find(path, followLink)
	if err == nil {
		err = f.may(at, mayRead)
	}
	return at, pathError("open", path, err)
}

func (f *files) Flags(path string) (flags uint32, version *uint32, err error) {
	defer f.lock()()
	at, err := f.openForFlags(path)
	if err != nil {
		return 0, nil, err
	}
	flags, version, err = f.flagsOf(at)
	return flags, version, pathError("flags of", path, f.diskError(at, err))
}

func (f *files) SetFlags(path string, flags uint32) error {
	defer f.lock()()
	at, err := f.openForFlags(path)
	if err != nil {
		return err
	}
	return pathError("flags of", path, f.setFlags(at, flags))
}

func (f *files) setFlags(at *place, flags uint32) error {
	const locking, common = flagImmutable | flagAppend, flagImmutable | flagAppend | flagNoDump | flagNoAtime
	current, _, err := f.flagsOf(at)
	if err != nil {
		return f.diskError(at, err)
	}
	if err := f.mayChange(at); err != nil {
		return err
	}
	differing := current ^ flags
	if !f.who.owns(at.node) || differing&locking != 0 && (!f.who.can(capImmutable) || userIDs() != nil) {
		return syscall.EPERM
	}
	system := f.mountOf(at.path)
	staysImmutable := current&flags&flagImmutable != 0
	if differing&^common != 0 || staysImmutable || !system.isExt() && system.kind != "xfs" && system.kind != "btrfs" {
		f.assume("sets flags of " + at.path + " that its file system may refuse")
	}
	f.alter(at, func(n *node) { n.Flags = &flags })
	return nil
}
