package shadow

import (
	"encoding/binary"
	"slices"
)

const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
	aclVersion = 2
)

// The kinds of an ACL's entries, in the order that they must come in.
const (
	aclOwner = 1 << iota
	aclUser
	aclOwningGroup
	aclGroup
	aclMask
	aclOthers
)

// aclEntry is laid out as in the extended attribute.
type aclEntry struct {
	Kind, Rights uint16
	ID           uint32
}

// acl is a POSIX access control list.
type acl []aclEntry

func (f *files) aclOf(at *place, name string) acl {
	data, _ := f.xattrOf(at, name) // a file system without ACLs has none
	list, _ := parseACL(data)
	return list
}

// parseACL returns nil for a list without entries.
func parseACL(data []byte) (list acl, valid bool) {
	const header, entry = 4, 8
	if len(data) == 0 {
		return nil, true
	}
	if len(data)%entry != header || binary.LittleEndian.Uint32(data) != aclVersion {
		return nil, false
	}
	for raw := range slices.Chunk(data[header:], entry) {
		e := aclEntry{Kind: binary.LittleEndian.Uint16(raw), Rights: binary.LittleEndian.Uint16(raw[2:]), ID: ^uint32(0)}
		if e.Kind&(aclUser|aclGroup) != 0 {
			e.ID = binary.LittleEndian.Uint32(raw[4:])
		}
		list = append(list, e)
	}
	if list != nil && !list.isValid() {
		return nil, false
	}
	return list, true
}

func (a acl) isValid() bool {
	const required, named = aclOwner | aclOwningGroup | aclOthers, aclUser | aclGroup
	var seen, last uint16
	for _, e := range a {
		known := e.Kind != 0 && e.Kind <= aclOthers && e.Kind&(e.Kind-1) == 0
		if !known || e.Rights > 7 || e.Kind < last || e.Kind == last && e.Kind&named == 0 {
			return false
		}
		seen, last = seen|e.Kind, e.Kind
	}
	return seen&required == required && (seen&named == 0 || seen&aclMask != 0)
}

func (a acl) xattr() xattr {
	data := binary.LittleEndian.AppendUint32(nil, aclVersion)
	for _, e := range a {
		data = binary.LittleEndian.AppendUint16(data, e.Kind)
		data = binary.LittleEndian.AppendUint16(data, e.Rights)
		data = binary.LittleEndian.AppendUint32(data, e.ID)
	}
	return xattr{Value: string(data)}
}

// beyondMode reports whether the list says more than a mode can.
func (a acl) beyondMode() bool { return len(a) > 3 }

// inMode returns the entries that a mode's three digits stand for. The group's is the mask, if there is one.
func (a acl) inMode() (owner, group, others *aclEntry) {
	for i := range a {
		switch a[i].Kind {
		case aclOwner:
			owner = &a[i]
		case aclOwningGroup, aclMask:
			group = &a[i]
		case aclOthers:
			others = &a[i]
		}
	}
	return owner, group, others
}

func (a acl) mode() uint32 {
	owner, group, others := a.inMode()
	return uint32(owner.Rights<<6 | group.Rights<<3 | others.Rights)
}

func (a acl) withMode(perm uint32) acl {
	changed := slices.Clone(a)
	owner, group, others := changed.inMode()
	owner.Rights, group.Rights, others.Rights = uint16(perm>>6&7), uint16(perm>>3&7), uint16(perm&7)
	return changed
}

// allows is for anyone but the file's owner.
func (a acl) allows(who identity, owningGroup, rights uint32) bool {
	_, mask, others := a.inMode()
	grants := func(e aclEntry) bool { return uint32(e.Rights&mask.Rights)&rights == rights }
	inAnyGroup := false
	for _, e := range a {
		if e.Kind == aclUser && e.ID == who.uid {
			return grants(e)
		}
		if e.Kind == aclOwningGroup && who.inGroup(owningGroup) || e.Kind == aclGroup && who.inGroup(e.ID) {
			if grants(e) {
				return true
			}
			inAnyGroup = true
		}
	}
	return !inAnyGroup && uint32(others.Rights)&rights == rights
}
