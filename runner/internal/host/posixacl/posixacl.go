// Package posixacl has access control lists as the kernel keeps them in extended attributes: a version, then entries sorted by tag and id.
package posixacl

import "encoding/binary"

// The attributes that hold a file's own list, and the one that a folder hands on.
const (
	Access  = "system.posix_acl_access"
	Default = "system.posix_acl_default"
)

// The tags, in the order that entries come in.
const (
	Owner uint16 = 1 << iota
	User
	OwningGroup
	Group
	Mask
	Other
)

// NoID is the ID of an entry that names no user or group.
const NoID = 1<<32 - 1

const version, headerSize, entrySize = 2, 4, 8

// Entry gives one subject its permissions.
type Entry struct {
	Tag, Perm uint16
	ID        uint32
}

// SameSubject reports whether two entries are for the same.
func (e Entry) SameSubject(other Entry) bool { return e.Tag == other.Tag && e.ID == other.ID }

// IsWellFormed reports whether an attribute has the known version, and whole entries.
func IsWellFormed(data []byte) bool {
	return len(data)%entrySize == headerSize && binary.LittleEndian.Uint32(data) == version
}

// Decode returns nil for an attribute without entries.
func Decode(data []byte) (entries []Entry) {
	order := binary.LittleEndian
	for at := headerSize; at+entrySize <= len(data); at += entrySize {
		entries = append(entries, Entry{order.Uint16(data[at:]), order.Uint16(data[at+2:]), order.Uint32(data[at+4:])})
	}
	return entries
}

// Encode is the reverse of Decode.
func Encode(entries []Entry) []byte {
	order := binary.LittleEndian
	data := order.AppendUint32(nil, version)
	for _, e := range entries {
		data = order.AppendUint32(order.AppendUint16(order.AppendUint16(data, e.Tag), e.Perm), e.ID)
	}
	return data
}

// Mode returns the three digits that a list stands for. The group's is the mask, if there is one.
func Mode(entries []Entry) uint32 {
	var owner, group, other uint16
	for _, e := range entries {
		switch e.Tag {
		case Owner:
			owner = e.Perm
		case OwningGroup, Mask:
			group = e.Perm
		case Other:
			other = e.Perm
		}
	}
	return uint32(owner<<6 | group<<3 | other)
}
