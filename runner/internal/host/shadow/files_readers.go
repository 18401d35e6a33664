package shadow

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/posixacl"
	"hoist/runner/internal/protocol/wire"
)

const passwdFile, groupFile = "/etc/passwd", "/etc/group"

// shareContents decides which contents go to the other agents, and who may have them.
func (f *files) shareContents() {
	candidates := maps.Keys(f.journal.nodes)
	if f.changesReadersWidely() {
		candidates = maps.Keys(f.tree.contents)
	}
	ids := slices.DeleteFunc(slices.Collect(candidates), func(id nodeID) bool {
		return f.tree.nodes[id] == nil || f.tree.contents[id] == nil || f.tree.contents[id].missing != ""
	})
	slices.SortFunc(ids, func(a, b nodeID) int { return strings.Compare(f.tree.nodes[a].Path, f.tree.nodes[b].Path) })
	var users map[string]identity
	for _, id := range ids {
		c, key := f.tree.contents[id], entryKey{kind: contentEntry, id: id}
		if f.tree.pending[key] && !c.carried && len(c.data) <= mostCarriedOfOne && f.tree.totals.carried+len(c.data) <= mostCarried {
			c.carried = true
			f.tree.totals.carried += len(c.data)
		}
		if !c.carried {
			continue
		}
		if readers := f.readersOf(f.tree.nodes[id], &users); !slices.Equal(readers, c.readers) {
			c.readers, f.tree.pending[key] = readers, true
		}
	}
}

// changesReadersWidely reports whether the request may have changed who can read files that it did not touch.
func (f *files) changesReadersWidely() bool {
	_, changesUsers := f.journal.paths[passwdFile]
	_, changesGroups := f.journal.paths[groupFile]
	for id := range f.journal.altered {
		// All that is in a new folder has been touched.
		if n := f.tree.nodes[id]; n != nil && n.isDir() && (!n.isMade() || f.journal.nodes[id] != nil) {
			return true
		}
	}
	return changesUsers || changesGroups
}

// readersOf names the users who could read a file. users holds the host's, once they have been needed.
func (f *files) readersOf(n *node, users *map[string]identity) (readers []string) {
	at := f.peek(n.Path, keepName)
	if !at.exists() || at.id() != n.id() {
		return nil
	}
	if alongPath(at, f.allowsEveryone) {
		return []string{wire.Everyone}
	}
	if *users == nil {
		*users = f.localUsers()
	}
	for name, who := range *users {
		if who.uid != 0 && alongPath(at, func(at *place, rights uint32) bool { return f.allows(who, at, rights) }) {
			readers = append(readers, name)
		}
	}
	slices.Sort(readers)
	return readers
}

// alongPath reports whether a file may be read, and each folder above it searched.
func alongPath(at *place, allows func(*place, uint32) bool) bool {
	for rights := uint32(mayRead); at != nil; at, rights = at.parent, maySearch {
		if !allows(at, rights) {
			return false
		}
	}
	return true
}

func (f *files) allowsEveryone(at *place, rights uint32) bool {
	denies := func(e posixacl.Entry) bool { return uint32(e.Perm)&rights == 0 }
	return at.perm()&(rights*0o111) == rights*0o111 && !slices.ContainsFunc(f.aclOf(at, posixacl.Access), denies)
}

// localUsers returns the users of the shadow's own files, by name. Those of a directory service get only what everyone does.
func (f *files) localUsers() map[string]identity {
	users := map[string]identity{}
	for _, user := range f.tableAt(passwdFile) {
		uid, gid := user.Number(host.FieldID), user.Number(host.FieldPrimary)
		if _, found := users[user.Text(host.FieldName)]; !found && uid >= 0 && gid >= 0 {
			users[user.Text(host.FieldName)] = identity{uid: uint32(uid), gid: uint32(gid), groups: []uint32{uint32(gid)}}
		}
	}
	for _, group := range f.tableAt(groupFile) {
		for member := range strings.SplitSeq(group.Text(host.FieldMembers), ",") {
			if who, found := users[member]; found && group.Number(host.FieldID) >= 0 {
				who.groups = append(who.groups, uint32(group.Number(host.FieldID)))
				users[member] = who
			}
		}
	}
	return users
}

// nameOf returns the name that a table of accounts has for a number, or else the number.
func nameOf(table []host.Account, id uint32) string {
	number := strconv.FormatUint(uint64(id), 10)
	for _, entry := range table {
		if entry.Has(host.FieldID, number) {
			return entry.Text(host.FieldName)
		}
	}
	return number
}

func (f *files) tableAt(path string) []host.Account {
	var text strings.Builder
	if at := f.peek(path, followLink); at.exists() && at.isFile() {
		f.copyContent(&text, at)
	}
	return host.AccountTable{Text: text.String()}.Entries()
}

// copyContent writes out a regular file for the shadow's own use, and reports whether this agent has the content.
func (f *files) copyContent(to io.Writer, at *place) bool {
	if at.written() {
		c := f.contentOf(at.id())
		if c == nil || c.missing != "" || c.version != at.Version {
			return false
		}
		_, err := to.Write(c.data)
		return err == nil
	}
	file, err := f.openOnDisk(at, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(to, file)
	return err == nil
}
