package accounttools

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"hoist/runner/internal/host"
)

// fieldAdmins is the field of gshadow that lists who may change the group.
const fieldAdmins = 2

// layout is how many fields a database's lines have, and which of them are numbers or lists.
type layout struct {
	fields int
	// ids are never empty, and days may be.
	ids, days, lists []int
}

var layouts = map[string]layout{
	host.Passwd:  {fields: 7, ids: []int{host.FieldID, host.FieldPrimary}},
	host.Group:   {fields: 4, ids: []int{host.FieldID}, lists: []int{host.FieldMembers}},
	host.Shadow:  {fields: 9, days: []int{host.FieldChanged, host.FieldMin, host.FieldMax, host.FieldWarn, host.FieldInactive, host.FieldEnds}},
	host.GShadow: {fields: 4, lists: []int{fieldAdmins, host.FieldMembers}},
	"subuid":     {fields: 3},
	"subgid":     {fields: 3},
}

// table is a database's file while it is being edited.
type table struct {
	layout
	path string
	// exists is false for a database that the host does not keep. Edits to it are dropped.
	exists bool
	// saved is the text of the file.
	saved   string
	lines   []host.Account
	touched bool
}

func readTable(files host.FS, database string) (*table, error) {
	t := &table{layout: layouts[database], path: "/etc/" + database}
	content, err := files.ReadFile(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	}
	t.exists, t.saved = true, string(content)
	t.lines = host.AccountTable{Text: t.saved}.Entries()
	return t, err
}

func isRemark(line host.Account) bool {
	return strings.HasPrefix(line[0], "#") || len(line) == 1 && line[0] == ""
}

// entries are the whole lines. To edit one is to edit the table.
func (t *table) entries() []host.Account {
	return slices.DeleteFunc(slices.Clone(t.lines), func(line host.Account) bool { return isRemark(line) || len(line) != t.fields })
}

// isWellFormed reports whether each line is a remark, or an entry that the C library would print as it stands.
func (t *table) isWellFormed() bool {
	return !slices.ContainsFunc(t.lines, func(line host.Account) bool { return !isRemark(line) && !t.fits(line) })
}

// isRegular is isWellFormed, with no name twice.
func (t *table) isRegular() bool {
	seen := map[string]bool{}
	for _, entry := range t.entries() {
		if seen[entry[host.FieldName]] {
			return false
		}
		seen[entry[host.FieldName]] = true
	}
	return t.isWellFormed()
}

func (l layout) fits(line host.Account) bool {
	if len(line) != l.fields || line[0] == "" || strings.ContainsAny(line[0][:1], "+- \t") {
		return false
	}
	notNumber := func(field int) bool { return line.Number(field) < 0 || strconv.Itoa(line.Number(field)) != line[field] }
	notDay := func(field int) bool { return line[field] != "" && notNumber(field) }
	notList := func(field int) bool {
		return strings.ContainsAny(line[field], " \t") || slices.Contains(namesIn(line[field]), "")
	}
	return !slices.ContainsFunc(l.ids, notNumber) && !slices.ContainsFunc(l.days, notDay) && !slices.ContainsFunc(l.lists, notList)
}

func namesIn(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}

func (t *table) find(field int, key string) host.Account {
	for _, entry := range t.entries() {
		if entry[field] == key {
			return entry
		}
	}
	return nil
}

func (t *table) named(name string) host.Account { return t.find(host.FieldName, name) }

// put adds an entry, in the place of one that has its name.
func (t *table) put(entry ...string) {
	if !t.exists {
		return
	}
	t.touched = true
	if old := t.named(entry[host.FieldName]); old != nil {
		copy(old, entry)
		return
	}
	t.lines = append(t.lines, entry)
}

// set changes a field of one of the table's entries, if there is one.
func (t *table) set(entry host.Account, field int, text string) {
	if entry != nil {
		entry[field], t.touched = text, true
	}
}

func (t *table) remove(name string) {
	count := len(t.lines)
	t.lines = slices.DeleteFunc(t.lines, func(line host.Account) bool { return line.Has(host.FieldName, name) })
	t.touched = t.touched || len(t.lines) < count
}

// list adds a user to a list of a group's, or takes the user off it.
func (t *table) list(group host.Account, field int, user string, listed bool) {
	names := namesIn(group.Text(field))
	switch {
	case slices.Contains(names, user) == listed:
		return
	case listed:
		names = append(names, user)
	default:
		names = slices.DeleteFunc(names, func(name string) bool { return name == user })
	}
	t.set(group, field, strings.Join(names, ","))
}

func linesOf(entries []host.Account) string {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteString(strings.Join(entry, ":") + "\n")
	}
	return text.String()
}

// save keeps the old text beside the new, in a file whose name ends in a dash.
func (t *table) save(files host.FS) error {
	if !t.touched {
		return nil
	}
	info, err := files.Stat(t.path)
	if err != nil {
		return err
	}
	text := linesOf(t.lines)
	if err := files.WriteFile(t.path, []byte(text), 0o600); err != nil {
		return err
	}
	old, backup, status := t.saved, t.path+"-", statusOf(info)
	t.saved, t.touched = text, false
	return cmp.Or(
		files.WriteFile(backup, []byte(old), 0o600),
		files.Lchown(backup, int(status.Uid), int(status.Gid)),
		files.Chmod(backup, uint32(info.Mode().Perm())&0o664),
		files.Chtimes(backup, info.ModTime(), info.ModTime()),
	)
}

func statusOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

// databases are all the files that the tools edit.
type databases struct{ passwd, shadow, group, gshadow, subuid, subgid *table }

func readDatabases(files host.FS) (*databases, error) {
	var failure error
	read := func(database string) *table {
		table, err := readTable(files, database)
		failure = cmp.Or(failure, err)
		return table
	}
	all := &databases{read(host.Passwd), read(host.Shadow), read(host.Group), read(host.GShadow), read("subuid"), read("subgid")}
	return all, failure
}

func (d *databases) all() []*table {
	return []*table{d.passwd, d.shadow, d.group, d.gshadow, d.subuid, d.subgid}
}

func (d *databases) save(files host.FS) error {
	const lock = "/etc/.pwd.lock"
	if !files.Exists(lock) {
		if err := files.WriteFile(lock, nil, 0o600); err != nil {
			return err
		}
	}
	for _, table := range d.all() {
		if err := table.save(files); err != nil {
			return err
		}
	}
	return nil
}

// hashMark is the second field of a new entry of passwd or group.
func hashMark(hashes *table) string {
	if hashes.exists {
		return "x"
	}
	return "!"
}
