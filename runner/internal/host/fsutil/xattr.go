package fsutil

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
)

// Xattrs returns a file's extended attributes, which include its ACLs and SELinux context. It does not follow a link.
func Xattrs(fsys host.FS, path string) (map[string][]byte, error) {
	names, err := fsys.XattrNames(path)
	if len(names) == 0 {
		return nil, err
	}
	all := map[string][]byte{}
	for _, name := range names {
		if data, err := fsys.Xattr(path, name); err == nil {
			all[name] = data
		}
	}
	return all, nil
}

// copyXattrs gives to the attributes of from, as far as this user and the filesystem allow.
func copyXattrs(fsys host.FS, from, to string) error {
	all, err := Xattrs(fsys, from)
	if err != nil {
		return err
	}
	if all[posixacl.Access] == nil {
		_ = fsys.RemoveXattr(to, posixacl.Access) // one inherited from the folder would widen access
	}
	for name, data := range all {
		// These vouch for the old content.
		if name == "security.ima" || name == "security.evm" {
			continue
		}
		if err := fsys.SetXattr(to, name, data); err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

// CopyACLs gives to the ACLs that from has, as far as the filesystem allows. They must go along with its mode,
// whose group bits are the ACL's mask: alone, those would give the group what was meant for named users.
func CopyACLs(fsys host.FS, from, to string) error {
	for _, name := range []string{posixacl.Access, posixacl.Default} {
		acl, _ := fsys.Xattr(from, name)
		if acl == nil {
			continue
		}
		if err := fsys.SetXattr(to, name, acl); err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

// refused reports whether the user or the filesystem is not able to keep an attribute.
func refused(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.EINVAL)
}
