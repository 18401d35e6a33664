package acl

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/posixacl"
)

// maskedTags are those that the mask limits.
const maskedTags = posixacl.User | posixacl.OwningGroup | posixacl.Group

type entry = posixacl.Entry

type list []entry

// file holds a file's own entries, and those that it hands on.
type file struct {
	path              string
	isDir             bool
	access, inherited list
}

func readFile(fsys host.FS, path string, info fs.FileInfo) (*file, error) {
	attributes, err := fsutil.Xattrs(fsys, path)
	f := &file{path: path, isDir: info.IsDir()}
	f.access, f.inherited = posixacl.Decode(attributes[posixacl.Access]), posixacl.Decode(attributes[posixacl.Default])
	if perm := uint16(fsutil.Perm(info)); f.access == nil {
		f.access = list{
			{Tag: posixacl.Owner, Perm: perm >> 6 & 7, ID: posixacl.NoID},
			{Tag: posixacl.OwningGroup, Perm: perm >> 3 & 7, ID: posixacl.NoID},
			{Tag: posixacl.Other, Perm: perm & 7, ID: posixacl.NoID},
		}
	}
	return f, err
}

// NewPerms returns the permissions that a new file in a folder may have: those of its default ACL, or else the umask's.
func NewPerms(fsys host.FS, folder string) uint32 {
	data, _ := fsys.Xattr(folder+"/.", posixacl.Default)
	inherited := posixacl.Decode(data)
	if inherited == nil {
		return 0o777 &^ host.Umask()
	}
	return posixacl.Mode(inherited)
}

func (l list) index(tags uint16) int {
	return slices.IndexFunc(l, func(e entry) bool { return e.Tag&tags != 0 })
}

// completed returns the list as a valid one: with the basic entries that it lacks from base, a mask, and in order.
func (l list) completed(base list, recalculate bool) list {
	for _, e := range base {
		if e.Tag&(posixacl.Owner|posixacl.OwningGroup|posixacl.Other) != 0 && l.index(e.Tag) < 0 {
			l = append(l, e)
		}
	}
	if l.index(posixacl.Mask) < 0 && l.index(posixacl.User|posixacl.Group) >= 0 {
		l = append(l, entry{Tag: posixacl.Mask, Perm: l[l.index(posixacl.OwningGroup)].Perm, ID: posixacl.NoID})
	}
	if mask := l.index(posixacl.Mask); mask >= 0 && recalculate {
		l[mask].Perm = 0
		for _, e := range l {
			if e.Tag&maskedTags != 0 {
				l[mask].Perm |= e.Perm
			}
		}
	}
	slices.SortFunc(l, func(a, b entry) int { return cmp.Or(cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.ID, b.ID)) })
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
		subject := map[uint16]string{posixacl.Owner: "user:", posixacl.OwningGroup: "group:", posixacl.Mask: "mask:", posixacl.Other: "other:"}[e.Tag]
		switch number := strconv.Itoa(int(e.ID)); e.Tag {
		case posixacl.User:
			name, _ := names.Of(c, int(e.ID), 0)
			subject = "user:" + cmp.Or(name, number)
		case posixacl.Group:
			_, name := names.Of(c, 0, int(e.ID))
			subject = "group:" + cmp.Or(name, number)
		}
		line := prefix + subject + ":" + letters[e.Perm&7]
		if mask := l.index(posixacl.Mask); mask >= 0 && e.Tag&maskedTags != 0 && e.Perm&^l[mask].Perm != 0 {
			line += "\t#effective:" + letters[e.Perm&l[mask].Perm&7]
		}
		lines = append(lines, line)
	}
	return lines
}
