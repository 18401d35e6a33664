package fsutil

import (
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

// Xattrs returns a file's extended attributes, which include its ACLs and SELinux context. It does not follow a link.
func Xattrs(path string) (map[string][]byte, error) {
	list, err := readSized(func(buffer []byte) (int, error) { return unix.Llistxattr(path, buffer) })
	if len(list) == 0 {
		if err == nil || errors.Is(err, unix.ENOTSUP) {
			return nil, nil
		}
		return nil, &fs.PathError{Op: "listxattr", Path: path, Err: err}
	}
	all := map[string][]byte{}
	for name := range strings.SplitSeq(strings.TrimRight(string(list), "\x00"), "\x00") {
		if data, err := Xattr(path, name); err == nil {
			all[name] = data
		}
	}
	return all, nil
}

// Xattr returns one extended attribute.
func Xattr(path, name string) ([]byte, error) {
	return readSized(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, name, buffer) })
}

// SetXattr sets one extended attribute.
func SetXattr(path, name string, data []byte) error {
	if err := unix.Lsetxattr(path, name, data, 0); err != nil {
		return &fs.PathError{Op: "set " + name + " of", Path: path, Err: err}
	}
	return nil
}

func readSized(read func([]byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// copyXattrs gives to the attributes of from, as far as this user and the filesystem allow.
func copyXattrs(from, to string) error {
	all, err := Xattrs(from)
	if err != nil {
		return err
	}
	if all[accessACL] == nil {
		_ = unix.Lremovexattr(to, accessACL) // one inherited from the folder would widen access
	}
	for name, data := range all {
		// These vouch for the old content.
		if name == "security.ima" || name == "security.evm" {
			continue
		}
		if err := SetXattr(to, name, data); err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

// CopyACLs gives to the ACLs that from has, as far as the filesystem allows. They must go along with its mode,
// whose group bits are the ACL's mask: alone, those would give the group what was meant for named users.
func CopyACLs(from, to string) error {
	for _, name := range []string{accessACL, defaultACL} {
		acl, _ := Xattr(from, name)
		if acl == nil {
			continue
		}
		if err := SetXattr(to, name, acl); err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
)

// refused reports whether the user or the filesystem is not able to keep an attribute.
func refused(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.EINVAL)
}
