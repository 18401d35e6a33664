// Package accounts holds the modules that manage users, groups and their SSH keys.
package accounts

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
)

// Positions in a record of passwd, group and shadow.
const (
	fieldName, fieldHash, fieldID                           = 0, 1, 2
	fieldPrimary, fieldComment, fieldHome, fieldShell       = 3, 4, 5, 6
	fieldMembers                                            = 3
	fieldMin, fieldMax, fieldWarn, fieldInactive, fieldEnds = 3, 4, 5, 6, 7
)

// record is one line of an account database. A nil record is an entry that does not exist.
type record []string

func (r record) text(field int) string {
	if field < len(r) {
		return r[field]
	}
	return ""
}

// number is -1 for an empty field, as in the C library.
func (r record) number(field int) int {
	if n, err := strconv.Atoi(r.text(field)); err == nil {
		return n
	}
	return -1
}

func (r record) hasMember(user string) bool {
	return slices.Contains(strings.Split(r.text(fieldMembers), ","), user)
}

// database is passwd, group or shadow: its file, with the name service behind it.
type database struct {
	host    *machine.Host
	name    string
	records []record
}

// open reads a database's file. Only root may read shadow; to others it is empty.
func open(h *machine.Host, name string) (*database, error) {
	text, err := h.Read("/etc/" + name)
	if err != nil && (name != "shadow" || !errors.Is(err, fs.ErrPermission)) {
		return nil, err
	}
	return parse(h, name, text), nil
}

func parse(h *machine.Host, name, text string) *database {
	db := &database{host: h, name: name}
	for _, line := range machine.Lines(text) {
		db.records = append(db.records, strings.Split(line, ":"))
	}
	return db
}

func (db *database) inFile(field int, key string) record {
	if i := slices.IndexFunc(db.records, func(r record) bool { return len(r) > fieldID && r[field] == key }); i >= 0 {
		return db.records[i]
	}
	return nil
}

// find falls back on getent, because a static binary cannot load the name service's modules (LDAP, SSSD).
func (db *database) find(field int, key string) (record, error) {
	if found := db.inFile(field, key); found != nil || !db.host.Has("getent") {
		return found, nil
	}
	out, err := db.host.Ask("getent", db.name, key)
	line, _, _ := strings.Cut(out.Stdout, "\n")
	found := record(strings.Split(line, ":"))
	// getent takes a name that is all digits for an id.
	if out.RC != 0 || !strings.EqualFold(found.text(field), key) && isNumber(key) {
		return nil, err
	}
	return found, nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

// group finds a group that must exist, by id or name.
func (db *database) group(key string) (record, error) {
	if err := machine.CheckName("group", key); err != nil {
		return nil, err
	}
	if isNumber(key) {
		if found, err := db.find(fieldID, key); found != nil || err != nil {
			return found, err
		}
	}
	found, err := db.find(fieldName, key)
	if found == nil && err == nil {
		err = fmt.Errorf("Group %s does not exist", key)
	}
	return found, err
}

// lookUp finds one entry by name. With local, only the file counts.
func lookUp(h *machine.Host, databaseName, name string, local bool) (record, error) {
	db, err := open(h, databaseName)
	switch {
	case err != nil:
		return nil, err
	case local:
		return db.inFile(fieldName, name), nil
	}
	return db.find(fieldName, name)
}

// rewrite sets fields of an entry in the file itself, for systems that have no program to do it.
func rewrite(h *machine.Host, databaseName, name string, fields map[int]string) error {
	if len(fields) == 0 {
		return nil
	}
	return h.Rewrite("/etc/"+databaseName, func(text string) (string, error) {
		db := parse(h, databaseName, text)
		entry := db.inFile(fieldName, name)
		for field, text := range fields {
			if field >= len(entry) {
				return "", fmt.Errorf("/etc/%s has no whole entry for %s", databaseName, name)
			}
			entry[field] = text
		}
		lines := make([]string, len(db.records))
		for i, r := range db.records {
			lines[i] = strings.Join(r, ":")
		}
		return machine.Text(lines), nil
	})
}

// inTurn gives a module the turns of the databases' files. The programs that change them lock only while they write,
// which is after the module has looked, and some fail rather than wait.
func inTurn[P, R any](run func(*machine.Host, *P) (R, error)) func(*machine.Host, *P) (R, error) {
	return func(h *machine.Host, p *P) (none R, err error) {
		for _, path := range []string{"/etc/passwd", "/etc/group", "/etc/shadow"} {
			release, err := fsutil.TakeTurn(h.Call, path)
			if err != nil {
				return none, err
			}
			defer release()
		}
		return run(h, p)
	}
}
