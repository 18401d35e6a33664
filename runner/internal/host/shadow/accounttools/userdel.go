package accounttools

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"hoist/runner/internal/host"
)

func (t *tool) removeUser() error {
	user := t.passwd.named(t.Name)
	if user == nil {
		return t.fail(statusCannotUpdate, "cannot remove entry '%s' from /etc/passwd", t.Name)
	}
	if t.logins["USERDEL_CMD"] != "" {
		t.assume("with USERDEL_CMD in login.defs")
	}
	if !t.Force {
		if err := t.checkIdle(user); err != nil {
			return err
		}
	}
	for _, table := range []*table{t.passwd, t.shadow, t.subuid, t.subgid} {
		table.remove(t.Name)
	}
	for _, table := range []*table{t.group, t.gshadow} {
		for _, group := range table.entries() {
			for _, field := range table.lists {
				table.list(group, field, t.Name, false)
			}
		}
	}
	if t.ownGroupGoes(user) {
		t.group.remove(t.Name)
		t.gshadow.remove(t.Name)
	}
	if err := t.commit(); err != nil || !t.WithHome {
		return err
	}
	return t.homeFailure(cmp.Or(t.discard(t.mailbox(user), user), t.discard(user[host.FieldHome], user)))
}

// ownGroupGoes is asked once the user is out of the tables.
func (t *tool) ownGroupGoes(user host.Account) bool {
	gid, group := user[host.FieldPrimary], t.group.named(t.Name)
	if !t.logins.says("USERGROUPS_ENAB") || group.Text(host.FieldID) != gid || group.Text(host.FieldMembers) != "" {
		return false
	}
	return t.Force || t.passwd.find(host.FieldPrimary, gid) == nil
}

// discard marks the user's home or mailbox for removal. Without Force it must be the user's own.
func (t *tool) discard(path string, user host.Account) error {
	info, err := t.c.FS.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !t.Force && ownerOf(info).uid != user.Number(host.FieldID):
		return fmt.Errorf("%s not owned by %s, not removing", path, t.Name)
	}
	if path == user[host.FieldHome] {
		t.checkPlainFolder(path)
	}
	t.discarded = append(t.discarded, path)
	return nil
}
