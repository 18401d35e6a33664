package shadow

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
)

// The rights, as access(2) and a mode have them.
const (
	maySearch = 1 << iota
	mayWrite
	mayRead
)

// identity is whom permissions are checked for.
type identity struct {
	uid, gid uint32
	groups   []uint32
}

func identityOf(process host.Process) identity {
	who := identity{uid: uint32(process.Geteuid()), gid: uint32(process.Getegid())}
	groups, _ := process.Getgroups() // with none, less is allowed
	who.groups = []uint32{who.gid}
	for _, group := range groups {
		who.groups = append(who.groups, uint32(group))
	}
	slices.Sort(who.groups)
	who.groups = slices.Compact(who.groups)
	return who
}

func (i identity) equal(other identity) bool {
	return i.uid == other.uid && i.gid == other.gid && slices.Equal(i.groups, other.groups)
}

func (i identity) inGroup(gid uint32) bool { return slices.Contains(i.groups, gid) }

// capability is one of Linux's, by its number.
type capability uint

const (
	capChown     capability = 0
	capOverride  capability = 1
	capOwner     capability = 3
	capKeepSetID capability = 4
	capImmutable capability = 9
	capAdmin     capability = 21
	capMknod     capability = 27
	capSetCaps   capability = 31
)

// can reports whether this is root, and has a capability. In a container, root lacks some.
func (i identity) can(wanted capability) bool { return i.uid == 0 && capabilities()&(1<<wanted) != 0 }

var capabilities = sync.OnceValue(func() uint64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\nCapEff:\t")
	digits, _, _ := strings.Cut(rest, "\n")
	bits, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || os.Geteuid() != 0 {
		return ^uint64(0)
	}
	return bits
})

// idRanges are the user or group numbers that exist in this process's user namespace. None stands for all.
type idRanges [][2]uint64

var (
	userIDs  = sync.OnceValue(func() idRanges { return readIDRanges("/proc/self/uid_map") })
	groupIDs = sync.OnceValue(func() idRanges { return readIDRanges("/proc/self/gid_map") })
)

func readIDRanges(path string) (ranges idRanges) {
	const all = 1<<32 - 1
	text, _ := os.ReadFile(path)
	for fields := range slices.Chunk(strings.Fields(string(text)), 3) {
		first, _ := strconv.ParseUint(fields[0], 10, 64)
		count, _ := strconv.ParseUint(fields[len(fields)-1], 10, 64)
		if count == all {
			return nil
		}
		ranges = append(ranges, [2]uint64{first, first + count})
	}
	return ranges
}

func (r idRanges) has(id uint32) bool {
	return r == nil || slices.ContainsFunc(r, func(span [2]uint64) bool { return span[0] <= uint64(id) && uint64(id) < span[1] })
}

// canOver is can for what is done to a file. Root has no power over one whose owner its namespace lacks.
func (i identity) canOver(n *node, wanted capability) bool {
	return i.can(wanted) && userIDs().has(n.Stat.Uid) && groupIDs().has(n.Stat.Gid)
}

func (i identity) owns(n *node) bool { return i.uid == n.Stat.Uid || i.canOver(n, capOwner) }

// keepsSetgid reports whether a file of a group keeps its setgid bit when this user changes it.
func (i identity) keepsSetgid(gid uint32) bool { return i.inGroup(gid) || i.can(capKeepSetID) }

// allows reports whether a file's mode and ACL give someone the rights.
func (f *files) allows(who identity, at *place, rights uint32) bool {
	perm := at.perm()
	switch {
	case who.canOver(at.node, capOverride):
		return rights&maySearch == 0 || at.isDir() || perm&0o111 != 0
	case who.uid == at.Stat.Uid:
		return perm>>6&rights == rights
	}
	// Without rights in the group's bits, which are its mask, the kernel passes an ACL over.
	if perm&0o070 != 0 {
		if list := f.aclOf(at, posixacl.Access); list != nil {
			return list.allows(who, at.Stat.Gid, rights)
		}
	}
	if who.inGroup(at.Stat.Gid) {
		return perm>>3&rights == rights
	}
	return perm&rights == rights
}

// may returns the error of a user who lacks rights to a file.
func (f *files) may(at *place, rights uint32) error {
	if rights&mayWrite != 0 && f.lockingFlags(at)&flagImmutable != 0 {
		return syscall.EPERM
	}
	// The disk knows more than modes of a file that the shadow has left alone: it may be a server's, or under a security policy.
	untouched := !f.foreign && !at.isMade() && !at.Altered && !at.shadowed && !at.isLink()
	allowed := f.allows(f.who, at, rights)
	if untouched && (!allowed || rights&mayWrite != 0) {
		if err := f.disk.Access(at.real, rights); err == nil || errors.Is(err, os.ErrPermission) {
			return err
		}
	}
	if !allowed {
		return syscall.EACCES
	}
	return nil
}

// mayRemove returns the error of a user who may not take a name from its folder.
func (f *files) mayRemove(at *place) error {
	if err := f.may(at.parent, mayWrite|maySearch); err != nil {
		return err
	}
	sticky := at.parent.perm()&syscall.S_ISVTX != 0 && f.who.uid != at.parent.Stat.Uid && !f.who.owns(at.node)
	if sticky || f.lockingFlags(at.parent) != 0 || f.lockingFlags(at) != 0 {
		return syscall.EPERM
	}
	return nil
}

// protection returns the level of one of the kernel's settings fs.protected_*.
func (f *files) protection(kind string) int {
	text, _ := f.view.real.FS.ReadFile("/proc/sys/fs/protected_" + kind)
	level, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return level
}

// isProtected reports whether the kernel keeps this user, root too, from a link or file that another has put in a shared folder.
func (f *files) isProtected(at *place, kind string) bool {
	folder := at.parent
	if folder.perm()&syscall.S_ISVTX == 0 || at.Stat.Uid == f.who.uid || at.Stat.Uid == folder.Stat.Uid {
		return false
	}
	level := f.protection(kind)
	return level > 0 && folder.perm()&0o002 != 0 || level > 1 && folder.perm()&0o020 != 0
}

// mayLink applies fs.protected_hardlinks.
func (f *files) mayLink(source *place) bool {
	const setgidProgram = syscall.S_ISGID | syscall.S_IXGRP
	if f.who.owns(source.node) {
		return true
	}
	harmless := source.isFile() && source.perm()&syscall.S_ISUID == 0 && source.perm()&setgidProgram != setgidProgram
	return harmless && f.may(source, mayRead|mayWrite) == nil || f.protection("hardlinks") == 0
}
