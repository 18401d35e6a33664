package fsutil

import (
	"fmt"
	"strconv"

	"hoist/runner/internal/host"
)

// UserID returns the number of a user, given its name or number.
func UserID(c *host.Call, name string) (int, error) { return accountID(c, host.Passwd, "user", name) }

// GroupID returns the number of a group, given its name or number.
func GroupID(c *host.Call, name string) (int, error) { return accountID(c, host.Group, "group", name) }

// UserName returns the name of a user, or "" if it has none.
func UserName(c *host.Call, uid int) string { return accountName(c, host.Passwd, uid) }

// GroupName returns the name of a group, or "" if it has none.
func GroupName(c *host.Call, gid int) string { return accountName(c, host.Group, gid) }

func accountID(c *host.Call, database, noun, name string) (int, error) {
	number := name
	if _, err := strconv.Atoi(name); err != nil {
		if record := c.FindAccount(database, host.FieldName, name); record != nil {
			number = record[host.FieldID]
		}
	}
	id, err := strconv.ParseUint(number, 10, 32)
	if err != nil {
		return -1, fmt.Errorf("failed to look up %s %s", noun, name)
	}
	return int(id), nil
}

func accountName(c *host.Call, database string, id int) string {
	return c.FindAccount(database, host.FieldID, strconv.Itoa(id)).Text(host.FieldName)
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
