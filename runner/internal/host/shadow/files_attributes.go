package shadow

import (
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
)

// changeable returns what is at a path, if its attributes can be changed at all.
func (f *files) changeable(path string, last lastLink) (*place, error) {
	at, err := f.find(path, last)
	if err != nil {
		return nil, err
	}
	if err := f.mayChange(at); err != nil {
		return nil, err
	}
	if f.lockingFlags(at) != 0 {
		return nil, syscall.EPERM
	}
	return at, nil
}

func (f *files) Chmod(path string, perm uint32) error {
	defer f.lock()()
	at, err := f.changeable(path, followLink)
	if err != nil {
		return pathError("chmod", path, err)
	}
	if !f.who.owns(at.node) {
		return pathError("chmod", path, syscall.EPERM)
	}
	if !f.who.keepsSetgid(at.Stat.Gid) {
		perm &^= syscall.S_ISGID
	}
	list := f.aclOf(at, posixacl.Access)
	f.alter(at, func(n *node) {
		n.setPerm(perm)
		if list != nil {
			n.setXattr(posixacl.Access, list.withMode(perm).xattr())
		}
	})
	return nil
}

func (f *files) Lchown(path string, uid, gid int) error {
	defer f.lock()()
	return pathError("lchown", path, f.chown(path, uint32(uid), uint32(gid)))
}

func (f *files) chown(path string, uid, gid uint32) error {
	const unchanged = ^uint32(0)
	at, err := f.find(path, keepLink)
	if err != nil {
		return err
	}
	if err := f.mayChange(at); err != nil {
		return err
	}
	if uid != unchanged && !userIDs().has(uid) || gid != unchanged && !groupIDs().has(gid) {
		return syscall.EINVAL
	}
	isOwner := f.who.uid == at.Stat.Uid
	mayGiveUser := uid == unchanged || isOwner && uid == at.Stat.Uid
	mayGiveGroup := gid == unchanged || isOwner && (gid == at.Stat.Gid || f.who.inGroup(gid))
	perm := f.permWithoutPrivileges(at.node)
	switch {
	case f.lockingFlags(at) != 0, perm != at.perm() && !f.who.owns(at.node):
		return syscall.EPERM
	case (!mayGiveUser || !mayGiveGroup) && !f.who.canOver(at.node, capChown):
		return syscall.EPERM
	}
	f.dropCapabilities(at)
	f.alter(at, func(n *node) {
		n.setPerm(perm)
		if uid != unchanged {
			n.Stat.Uid = uid
		}
		if gid != unchanged {
			n.Stat.Gid = gid
		}
	})
	return nil
}

// permWithoutPrivileges is the mode that a file is left with by a chown, or by a user's write.
func (f *files) permWithoutPrivileges(n *node) uint32 {
	switch {
	case n.isDir():
		return n.perm()
	case n.perm()&syscall.S_IXGRP != 0 || !f.who.keepsSetgid(n.Stat.Gid):
		return n.perm() &^ (syscall.S_ISUID | syscall.S_ISGID)
	}
	return n.perm() &^ syscall.S_ISUID
}

// dropCapabilities takes from a program the capabilities that it loses with a new owner or content.
func (f *files) dropCapabilities(at *place) {
	if _, err := f.xattrOf(at, capabilityXattr); err == nil && !at.isDir() {
		f.alter(at, func(n *node) { n.setXattr(capabilityXattr, xattr{Removed: true}) })
	}
}

func (f *files) SetTimes(path string, times *host.Times, follow bool) error {
	if times != nil && times.Accessed.IsZero() && times.Modified.IsZero() {
		return nil
	}
	defer f.lock()()
	last := keepLink
	if follow {
		last = followLink
	}
	if times == nil {
		return f.setTimesToNow(path, last)
	}
	at, err := f.changeable(path, last)
	if err != nil {
		return err
	}
	if !f.who.owns(at.node) {
		return syscall.EPERM
	}
	f.journal.timed[at.id()] = true
	f.alter(at, func(n *node) {
		accessed, modified, _ := timesOf(&n.Stat)
		n.setTime(accessed, times.Accessed, host.VariesAccessed)
		n.setTime(modified, times.Modified, host.VariesModified)
	})
	return nil
}

func (f *files) setTimesToNow(path string, last lastLink) error {
	at, err := f.find(path, last)
	if err != nil {
		return err
	}
	if err := f.mayChange(at); err != nil {
		return err
	}
	if f.lockingFlags(at)&flagImmutable != 0 {
		return syscall.EPERM
	}
	if !f.who.owns(at.node) {
		if err := f.may(at, mayWrite); err != nil {
			return err
		}
	}
	f.journal.timed[at.id()] = true
	f.alter(at, func(n *node) { n.stamp(host.VariesTimes) })
	return nil
}
