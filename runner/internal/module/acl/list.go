package acl

import (
	"cmp"
	"encoding/binary"
	"io/fs"
	"slices"
	"strconv"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// The kernel keeps a list in an extended attribute: a version, then entries sorted by tag and id.
const (
	accessAttribute  = "system.posix_acl_access"
	defaultAttribute = "system.posix_acl_default"
	version          = 2
	noID             = 1<<32 - 1
)

const (
	tagOwner uint16 = 1 << iota
	tagUser
	tagOwningGroup
	tagGroup
	tagMask
	tagOther

	// The mask limits these.
	maskedTags = tagUser | tagOwningGroup | tagGroup
)

type entry struct {
	tag, perm uint16
	id        uint32
}

func (e entry) sameSubject(other entry) bool { return e.tag == other.tag && e.id == other.id }

type list []entry

// file holds a file's own entries, and those that it hands on.
type file struct {
	path              string
	isDir             bool
	access, inherited list
}

func readFile(fsys host.FS, path string, info fs.FileInfo) (*file, error) {
	attributes, err := fsutil.Xattrs(fsys, path)
	f := &file{path: path, isDir: info.IsDir(), access: decode(attributes[accessAttribute]), inherited: decode(attributes[defaultAttribute])}
	if perm := uint16(fsutil.Perm(info)); f.access == nil {
		f.access = list{{tagOwner, perm >> 6 & 7, noID}, {tagOwningGroup, perm >> 3 & 7, noID}, {tagOther, perm & 7, noID}}
	}
	return f, err
}

// NewPerms returns the permissions that a new file in a folder may have: those of its default ACL, or else the umask's.
func NewPerms(fsys host.FS, folder string) uint32 {
	data, _ := fsys.Xattr(folder+"/.", defaultAttribute)
	inherited := decode(data)
	if inherited == nil {
		return 0o777 &^ host.Umask()
	}
	perms := map[uint16]uint32{}
	for _, e := range inherited {
		perms[e.tag] = uint32(e.perm)
	}
	group, hasMask := perms[tagMask]
	if !hasMask {
		group = perms[tagOwningGroup]
	}
	return perms[tagOwner]<<6 | group<<3 | perms[tagOther]
}

func decode(data []byte) (l list) {
	order := binary.LittleEndian
	for at := 4; at+8 <= len(data); at += 8 {
		l = append(l, entry{order.Uint16(data[at:]), order.Uint16(data[at+2:]), order.Uint32(data[at+4:])})
	}
	return l
}

func (l list) encode() []byte {
	order := binary.LittleEndian
	data := order.AppendUint32(nil, version)
	for _, e := range l {
		data = order.AppendUint32(order.AppendUint16(order.AppendUint16(data, e.tag), e.perm), e.id)
	}
	return data
}

func (l list) index(tags uint16) int {
	return slices.IndexFunc(l, func(e entry) bool { return e.tag&tags != 0 })
}

// completed returns the list as a valid one: with the basic entries that it lacks from base, a mask, and in order.
func (l list) completed(base list, recalculate bool) list {
	for _, e := range base {
		if e.tag&(tagOwner|tagOwningGroup|tagOther) != 0 && l.index(e.tag) < 0 {
			l = append(l, e)
		}
	}
	if l.index(tagMask) < 0 && l.index(tagUser|tagGroup) >= 0 {
		l = append(l, entry{tagMask, l[l.index(tagOwningGroup)].perm, noID})
	}
	if mask := l.index(tagMask); mask >= 0 && recalculate {
		l[mask].perm = 0
		for _, e := range l {
			if e.tag&maskedTags != 0 {
				l[mask].perm |= e.perm
			}
		}
	}
	slices.SortFunc(l, func(a, b entry) int { return cmp.Or(cmp.Compare(a.tag, b.tag), cmp.Compare(a.id, b.id)) })
	return l
}

// lines lists the entries as getfacl does.
func (f *file) lines(c *host.Call, names *fsutil.Names, onlyInherited bool) []string {
	if onlyInherited {
		return f.inherited.lines(c, names, "")
	}
	return append(f.access.lines(c, names, ""), f.inherited.lines(c, names, "default:")...)
}

func (l list) lines(c *host.Call, names *fsutil.Names, prefix string) (lines []string) {
	letters := [...]string{"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"}
	for _, e := range l {
		subject := map[uint16]string{tagOwner: "user:", tagOwningGroup: "group:", tagMask: "mask:", tagOther: "other:"}[e.tag]
		switch number := strconv.Itoa(int(e.id)); e.tag {
		case tagUser:
			name, _ := names.Of(c, int(e.id), 0)
			subject = "user:" + cmp.Or(name, number)
		case tagGroup:
			_, name := names.Of(c, 0, int(e.id))
			subject = "group:" + cmp.Or(name, number)
		}
		line := prefix + subject + ":" + letters[e.perm&7]
		if mask := l.index(tagMask); mask >= 0 && e.tag&maskedTags != 0 && e.perm&^l[mask].perm != 0 {
			line += "\t#effective:" + letters[e.perm&l[mask].perm&7]
		}
		lines = append(lines, line)
	}
	return lines
}
