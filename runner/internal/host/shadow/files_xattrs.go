package shadow

import (
	"errors"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
)

const (
	labelXattr      = "security.selinux"
	capabilityXattr = "security.capability"
	// Linux's limits on an attribute, and how much of them every file system has room for.
	longestXattrName, longestXattr, safeXattrRoom = 255, 64 << 10, 900
)

// xattrOf checks no permission.
func (f *files) xattrOf(at *place, name string) ([]byte, error) {
	attribute, changed := at.Xattrs[name]
	switch {
	case !changed && !at.isMade():
		return f.disk.Xattr(at.real, name)
	case !changed || attribute.Removed:
		return nil, errNoXattr
	case attribute.Value == "":
		return nil, nil
	}
	return []byte(attribute.Value), nil
}

func (f *files) xattrNames(at *place) (names []string, err error) {
	if !at.isMade() {
		names, err = f.disk.XattrNames(at.real)
	}
	for _, name := range sortedKeys(at.Xattrs) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return at.Xattrs[name].Removed || strings.HasPrefix(name, "trusted.") && !f.who.can(capAdmin)
	}), err
}

func (f *files) XattrNames(path string) ([]string, error) {
	defer f.lock()()
	at, err := f.find(path, keepLink)
	if err != nil {
		return nil, pathError("listxattr", path, err)
	}
	names, err := f.xattrNames(at)
	return names, pathError("listxattr", path, f.diskError(at, err))
}

func (f *files) Xattr(path, name string) ([]byte, error) {
	defer f.lock()()
	at, err := f.find(path, keepLink)
	if err != nil {
		return nil, err
	}
	if err := f.mayUseXattr(at, name, mayRead); err != nil {
		return nil, err
	}
	if _, changed := at.Xattrs[name]; !changed && at.isMade() && f.lacksXattr(at, name) {
		return nil, syscall.ENOTSUP
	}
	if at.Xattrs[name].Guessed {
		f.assume("reads the SELinux label of the new file " + at.path + ", which the policy chooses")
	}
	data, err := f.xattrOf(at, name)
	if name == labelXattr && err == nil {
		f.labels[string(data)] = true
	}
	return data, f.diskError(at, err)
}

// lacksXattr reports whether the file system at a place is seen to have no attributes of a name's kind for it.
func (f *files) lacksXattr(at *place, name string) bool {
	_, err := f.disk.Xattr(nearestOnDisk(at), name)
	return errors.Is(err, syscall.ENOTSUP) || at.isLink() && isACL(name)
}

// mayUseXattr applies the rules of an attribute's namespace.
func (f *files) mayUseXattr(at *place, name string, rights uint32) error {
	refusal := errNoXattr
	if rights == mayWrite {
		refusal = syscall.EPERM
	}
	switch space, _, _ := strings.Cut(name, "."); {
	case name == "" || len(name) > longestXattrName:
		return syscall.ERANGE
	case space == "system", space == "security" && rights == mayRead:
		return nil
	case name == labelXattr && host.SELinuxLoaded():
		return errorUnless(f.who.owns(at.node), refusal)
	case name == capabilityXattr:
		return errorUnless(f.who.can(capSetCaps), refusal)
	case space == "security", space == "trusted":
		return errorUnless(f.who.can(capAdmin) && userIDs() == nil, refusal)
	case space == "user" && !at.isFile() && !at.isDir():
		return refusal
	case space == "user" && rights == mayWrite && at.isDir() && at.perm()&syscall.S_ISVTX != 0 && !f.who.owns(at.node):
		return refusal
	}
	return f.may(at, rights)
}

func errorUnless(allowed bool, refusal syscall.Errno) error {
	if allowed {
		return nil
	}
	return refusal
}

// xattrPlace returns what is at a path, if the user may change one of its attributes.
func (f *files) xattrPlace(path, name string) (*place, error) {
	at, err := f.changeable(path, keepLink)
	if err != nil {
		return nil, err
	}
	if err := f.mayUseXattr(at, name, mayWrite); err != nil {
		return nil, err
	}
	if f.lacksXattr(at, name) {
		return nil, syscall.ENOTSUP
	}
	return at, nil
}

func isACL(name string) bool { return name == posixacl.Access || name == posixacl.Default }

func (f *files) SetXattr(path, name string, data []byte) error {
	defer f.lock()()
	return pathError("set "+name+" of", path, f.setXattr(path, name, data))
}

func (f *files) setXattr(path, name string, data []byte) error {
	if len(data) > longestXattr {
		return syscall.E2BIG
	}
	at, err := f.xattrPlace(path, name)
	if err != nil {
		return err
	}
	switch {
	case name == labelXattr && !f.labels[string(data)]:
		f.assume("gives " + at.path + " an SELinux label that the policy may refuse")
	case name != labelXattr && !isACL(name) && !strings.HasPrefix(name, "user.") && !strings.HasPrefix(name, "trusted."),
		f.xattrSize(at, name)+len(data) > safeXattrRoom:
		f.assume("gives " + at.path + " the attribute " + name + ", which its file system may refuse")
	}
	if isACL(name) {
		return f.setACL(at, name, data)
	}
	f.alter(at, func(n *node) { n.setXattr(name, xattr{Value: string(data)}) })
	return nil
}

// xattrSize is the room that a file's attributes take, without the value of one.
func (f *files) xattrSize(at *place, except string) int {
	const overhead = 20
	names, _ := f.xattrNames(at)
	size := overhead + len(except)
	for _, name := range names {
		if name != except {
			data, _ := f.xattrOf(at, name)
			size += overhead + len(name) + len(data)
		}
	}
	return size
}

func (f *files) setACL(at *place, name string, data []byte) error {
	list, valid := parseACL(data)
	switch {
	case name == posixacl.Default && !at.isDir():
		return errorUnless(list == nil, syscall.EACCES)
	case !f.who.owns(at.node):
		return syscall.EPERM
	case !valid:
		return syscall.EINVAL
	}
	f.alter(at, func(n *node) {
		if list == nil || name == posixacl.Access && !list.beyondMode() {
			n.setXattr(name, xattr{Removed: true})
		} else {
			n.setXattr(name, list.xattr())
		}
		if list == nil || name != posixacl.Access {
			return
		}
		special := n.perm() & 0o7000
		if !f.who.keepsSetgid(n.Stat.Gid) {
			special &^= syscall.S_ISGID
		}
		n.setPerm(special | posixacl.Mode(list))
	})
	return nil
}

func (f *files) RemoveXattr(path, name string) error {
	defer f.lock()()
	at, err := f.xattrPlace(path, name)
	if err != nil {
		return err
	}
	if isACL(name) {
		return f.setACL(at, name, nil)
	}
	if _, err := f.xattrOf(at, name); errors.Is(err, errNoXattr) {
		return err
	}
	f.alter(at, func(n *node) { n.setXattr(name, xattr{Removed: true}) })
	return nil
}

// inheritLabel gives a new file its folder's SELinux label, as the policy mostly does.
func (f *files) inheritLabel(n *node, folder *place) {
	if !host.SELinuxLoaded() {
		return
	}
	if label, err := f.xattrOf(folder, labelXattr); err == nil {
		n.Xattrs[labelXattr] = xattr{Value: string(label), Guessed: true}
	}
}
