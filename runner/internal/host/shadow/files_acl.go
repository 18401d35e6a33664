package shadow

import (
	"slices"

	"hoist/runner/internal/host/posixacl"
)

// acl is a POSIX access control list.
type acl []posixacl.Entry

func (f *files) aclOf(at *place, name string) acl {
	data, _ := f.xattrOf(at, name) // a file system without ACLs has none
	list, _ := parseACL(data)
	return list
}

// parseACL returns nil for a list without entries.
func parseACL(data []byte) (list acl, valid bool) {
	if len(data) > 0 && !posixacl.IsWellFormed(data) {
		return nil, false
	}
	list = posixacl.Decode(data)
	for i, e := range list {
		if e.Tag&(posixacl.User|posixacl.Group) == 0 {
			list[i].ID = posixacl.NoID
		}
	}
	if list != nil && !list.isValid() {
		return nil, false
	}
	return list, true
}

func (a acl) isValid() bool {
	const required, named = posixacl.Owner | posixacl.OwningGroup | posixacl.Other, posixacl.User | posixacl.Group
	var seen, last uint16
	for _, e := range a {
		known := e.Tag != 0 && e.Tag <= posixacl.Other && e.Tag&(e.Tag-1) == 0
		if !known || e.Perm > 7 || e.Tag < last || e.Tag == last && e.Tag&named == 0 {
			return false
		}
		seen, last = seen|e.Tag, e.Tag
	}
	return seen&required == required && (seen&named == 0 || seen&posixacl.Mask != 0)
}

func (a acl) xattr() xattr { return xattr{Value: string(posixacl.Encode(a))} }

// beyondMode reports whether the list says more than a mode can.
func (a acl) beyondMode() bool { return len(a) > 3 }

// inMode returns the entries that a mode's three digits stand for. The group's is the mask, if there is one.
func (a acl) inMode() (owner, group, others *posixacl.Entry) {
	for i := range a {
		switch a[i].Tag {
		case posixacl.Owner:
			owner = &a[i]
		case posixacl.OwningGroup, posixacl.Mask:
			group = &a[i]
		case posixacl.Other:
			others = &a[i]
		}
	}
	return owner, group, others
}

func (a acl) withMode(perm uint32) acl {
	changed := slices.Clone(a)
	owner, group, others := changed.inMode()
	owner.Perm, group.Perm, others.Perm = uint16(perm>>6&7), uint16(perm>>3&7), uint16(perm&7)
	return changed
}

// allows is for anyone but the file's owner.
func (a acl) allows(who identity, owningGroup, rights uint32) bool {
	_, mask, others := a.inMode()
	grants := func(e posixacl.Entry) bool { return uint32(e.Perm&mask.Perm)&rights == rights }
	inAnyGroup := false
	for _, e := range a {
		if e.Tag == posixacl.User && e.ID == who.uid {
			return grants(e)
		}
		if e.Tag == posixacl.OwningGroup && who.inGroup(owningGroup) || e.Tag == posixacl.Group && who.inGroup(e.ID) {
			if grants(e) {
				return true
			}
			inAnyGroup = true
		}
	}
	return !inAnyGroup && uint32(others.Perm)&rights == rights
}
