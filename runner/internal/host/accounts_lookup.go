package host

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Positions in an Account. Each database starts with the first two. Passwd and group go on with the number.
const (
	FieldName = iota
	FieldHash
	FieldID
)

// The further fields of passwd.
const (
	FieldPrimary = iota + 3
	FieldComment
	FieldHome
	FieldShell
)

// FieldMembers is the last field of group and gshadow.
const FieldMembers = 3

// FieldChanged is the field of shadow that holds the day on which the password was set.
const FieldChanged = 2

// The fields of shadow that limit an account's life.
const (
	FieldMin = iota + 3
	FieldMax
	FieldWarn
	FieldInactive
	FieldEnds
)

// Account is the fields of one line of an account database. It is nil for an entry that does not exist.
type Account []string

// Text is empty for a field that the line lacks.
func (a Account) Text(field int) string {
	if field < len(a) {
		return a[field]
	}
	return ""
}

// Number is -1 for an empty field, as in the C library.
func (a Account) Number(field int) int {
	if n, err := strconv.Atoi(a.Text(field)); err == nil {
		return n
	}
	return -1
}

// HasMember reports whether a group lists a user.
func (a Account) HasMember(user string) bool {
	return slices.Contains(strings.Split(a.Text(FieldMembers), ","), user)
}

// AccountTable is the content of a database's own file.
type AccountTable struct{ Database, Text string }

// Entries returns every line, whole or not.
func (t AccountTable) Entries() (entries []Account) {
	for line := range strings.Lines(t.Text) {
		entries = append(entries, parseAccount(line))
	}
	return entries
}

func parseAccount(line string) Account { return strings.Split(strings.TrimSuffix(line, "\n"), ":") }

// Has reports whether the line is whole enough to be an entry, and has the key as its FieldName or FieldID.
func (a Account) Has(field int, key string) bool { return len(a) > FieldID && a[field] == key }

// Local returns the file's first entry that has the key, or nil.
func (t AccountTable) Local(field int, key string) Account {
	for line := range strings.Lines(t.Text) {
		if !strings.Contains(line, key) {
			continue
		}
		if entry := parseAccount(line); entry.Has(field, key) {
			return entry
		}
	}
	return nil
}

// Find is Local, and asks the name service for what the file lacks.
func (t AccountTable) Find(c *Call, field int, key string) (Account, error) {
	if entry := t.Local(field, key); entry != nil {
		return entry, nil
	}
	out, err := c.Accounts.Getent(c, NameQuery{Database: t.Database, Key: new(key)})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	line, _, _ := strings.Cut(out.Stdout, "\n")
	entry := parseAccount(line)
	if out.RC != 0 || len(entry) <= FieldID {
		return nil, err
	}
	// getent takes a name that is all digits for an id.
	if IsAccountID(key) && entry[field] != key {
		return nil, err
	}
	return entry, nil
}

// IsAccountID reports whether a key could be the number of a user or group.
func IsAccountID(key string) bool {
	_, err := strconv.ParseUint(key, 10, 32)
	return err == nil
}

// FindAccount returns the entry that has a key as its FieldName or FieldID, or nil if none can be found.
func (c *Call) FindAccount(database string, field int, key string) Account {
	table, _ := c.Accounts.Table(c, database) // the name service may still know
	entry, _ := table.Find(c, field, key)
	return entry
}
