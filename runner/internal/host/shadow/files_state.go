package shadow

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

// A real file's content counts towards its state only up to a size: a small one where the content lives on, as after a chmod
// or a rename, and a larger one where it is lost.
const mostDigestedIfKept, mostDigestedIfLost = 1 << 20, 64 << 20

// fileState is what a reviewer has seen of a file. It is zero for none.
type fileState struct {
	kind           string
	perm, uid, gid uint32
	// content stands for a file's data, a device's number or a folder's listing.
	content, target string
	acls, xattrs    string
	flags           uint32
}

var kindNames = map[uint32]string{
	syscall.S_IFREG: "file", syscall.S_IFDIR: "folder", syscall.S_IFLNK: "link", syscall.S_IFIFO: "pipe", syscall.S_IFSOCK: "socket",
	syscall.S_IFCHR: "device", syscall.S_IFBLK: "device",
}

func (s fileState) digest() string {
	if s.kind == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", s)))
}

// stateOf describes one side of a change. other is what the path has on the other side. Either may be nil.
func (f *files) stateOf(at, other *place) fileState {
	if at == nil {
		return fileState{}
	}
	state := fileState{kind: kindNames[at.kind()], perm: at.perm(), uid: at.Stat.Uid, gid: at.Stat.Gid}
	switch {
	case at.isLink():
		state.target, _ = f.target(at)
	case at.isFile():
		state.content = f.contentDigest(at)
	case !at.isDir():
		state.content = fmt.Sprint(at.Stat.Rdev)
	case (other == nil || !other.isDir()) && (f.past || !at.isMade()): // what is in a new folder has changes of its own
		sum := sha256.New()
		f.writeListing(sum, at)
		state.content = fmt.Sprintf("%x", sum.Sum(nil))
	}
	if flags, _, err := f.flagsOf(at); err == nil {
		state.flags = flags & (inheritedFlags | flagImmutable | flagAppend)
	}
	names, _ := f.xattrNames(at)
	slices.Sort(names)
	for _, name := range names {
		data, _ := f.xattrOf(at, name)
		if isACL(name) {
			state.acls += fmt.Sprintf("%q=%q", name, data)
		} else {
			state.xattrs += fmt.Sprintf("%q=%q", name, data)
		}
	}
	return state
}

func (f *files) contentDigest(at *place) string {
	limit := int64(mostDigestedIfLost)
	if current := f.tree.nodes[at.id()]; current != nil && !current.written() {
		limit = mostDigestedIfKept
	}
	sum := sha256.New()
	switch {
	case at.Varying&host.VariesContent != 0:
		return "varying"
	case (at.written() || at.Stat.Size <= limit) && f.copyContent(sum, at):
		return fmt.Sprintf("%x", sum.Sum(nil))
	}
	return fmt.Sprint(at.Stat.Size, " bytes")
}

// writeListing writes the names and kinds of all that is below a folder.
func (f *files) writeListing(to io.Writer, folder *place) {
	names, _ := f.namesIn(folder) // what cannot be listed is not
	slices.Sort(names)
	for _, name := range names {
		at, err := f.child(folder, name)
		if err != nil || !at.exists() || at.Varying&host.VariesName != 0 {
			continue
		}
		_, _ = fmt.Fprintf(to, "%q %o\n", name, at.kind())
		if at.isDir() {
			f.writeListing(to, at)
			_, _ = fmt.Fprintln(to, "..")
		}
	}
}

func (c *comparison) userName(uid uint32) string {
	if c.users == nil {
		c.users = c.tableAt(passwdFile)
	}
	return nameOf(c.users, uid)
}

func (c *comparison) groupName(gid uint32) string {
	if c.groups == nil {
		c.groups = c.tableAt(groupFile)
	}
	return nameOf(c.groups, gid)
}

// describe is the Detail of a new file.
func (c *comparison) describe(s fileState) string {
	if s.target != "" {
		return "to " + s.target
	}
	return fmt.Sprintf("mode %04o, owner %s, group %s", s.perm, c.userName(s.uid), c.groupName(s.gid))
}

// contrast is the Detail of a changed file. It is empty if the states are the same.
func (c *comparison) contrast(old, current fileState) string {
	if old.kind != current.kind {
		return old.kind + " -> " + current.kind + ", " + c.describe(current)
	}
	var parts []string
	if old.content != current.content {
		parts = append(parts, "content")
	}
	if old.target != current.target {
		parts = append(parts, "target "+old.target+" -> "+current.target)
	}
	if old.perm != current.perm {
		parts = append(parts, fmt.Sprintf("mode %04o -> %04o", old.perm, current.perm))
	}
	if old.uid != current.uid {
		parts = append(parts, "owner "+c.userName(old.uid)+" -> "+c.userName(current.uid))
	}
	if old.gid != current.gid {
		parts = append(parts, "group "+c.groupName(old.gid)+" -> "+c.groupName(current.gid))
	}
	if old.acls != current.acls {
		parts = append(parts, "ACL")
	}
	if old.xattrs != current.xattrs {
		parts = append(parts, "extended attributes")
	}
	if old.flags != current.flags {
		parts = append(parts, "flags")
	}
	return strings.Join(parts, ", ")
}
