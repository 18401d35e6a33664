package fsutil

import (
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// Columns that the passwd and group databases share.
const (
	nameColumn = 0
	idColumn   = 2
)

// UserID returns the number of a user, given its name or number.
func UserID(c *host.Call, name string) (int, error) { return accountID(c, "passwd", "user", name) }

// GroupID returns the number of a group, given its name or number.
func GroupID(c *host.Call, name string) (int, error) { return accountID(c, "group", "group", name) }

// UserName returns the name of a user, or "" if it has none.
func UserName(c *host.Call, uid int) string { return accountName(c, "passwd", uid) }

// GroupName returns the name of a group, or "" if it has none.
func GroupName(c *host.Call, gid int) string { return accountName(c, "group", gid) }

func accountID(c *host.Call, database, noun, name string) (int, error) {
	number := name
	if _, err := strconv.Atoi(name); err != nil {
		if record := findAccount(c, database, nameColumn, name); record != nil {
			number = record[idColumn]
		}
	}
	id, err := strconv.ParseUint(number, 10, 32)
	if err != nil {
		return -1, fmt.Errorf("failed to look up %s %s", noun, name)
	}
	return int(id), nil
}

func accountName(c *host.Call, database string, id int) string {
	if record := findAccount(c, database, idColumn, strconv.Itoa(id)); record != nil {
		return record[nameColumn]
	}
	return ""
}

// findAccount reads the local file, then asks getent, since a static binary does not see LDAP and the like.
func findAccount(c *host.Call, database string, column int, key string) []string {
	local, _ := c.FS.ReadFile("/etc/" + database)
	if record := findRecord(string(local), column, key); record != nil {
		return record
	}
	out, err := c.Run("getent", database, "--", key)
	if record := strings.Split(out.Stdout, ":"); err == nil && len(record) > idColumn {
		return record
	}
	return nil
}

func findRecord(table string, column int, key string) []string {
	for line := range strings.Lines(table) {
		if !strings.Contains(line, key) {
			continue
		}
		if record := strings.Split(line, ":"); len(record) > idColumn && record[column] == key {
			return record
		}
	}
	return nil
}

// Names looks up each user's and group's name once, for work on many files. The zero value is ready.
type Names struct{ users, groups map[int]string }

// Of returns the names of a user and a group, with "" for one that has none.
func (n *Names) Of(c *host.Call, uid, gid int) (user, group string) {
	if n.users == nil {
		n.users, n.groups = map[int]string{}, map[int]string{}
	}
	if _, known := n.users[uid]; !known {
		n.users[uid] = UserName(c, uid)
	}
	if _, known := n.groups[gid]; !known {
		n.groups[gid] = GroupName(c, gid)
	}
	return n.users[uid], n.groups[gid]
}
