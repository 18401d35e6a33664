package accounttools

import (
	"strconv"

	"hoist/runner/internal/host"
)

func (t *tool) changeGroup() error {
	if t.Action == host.AddAccount {
		return t.addGroup()
	}
	group := t.group.named(t.Name)
	switch {
	case group == nil:
		return t.cannotUpdate("group '" + t.Name + "' does not exist in /etc/group")
	case t.Action == host.RemoveAccount:
		return t.removeGroup(group)
	}
	return t.renumberGroup(group)
}

func (t *tool) checkGID() error {
	switch {
	case !validID(*t.ID):
		return t.fail(statusBadArgument, "invalid group ID '%d'", *t.ID)
	case !t.NonUnique && t.isTaken(host.Group, *t.ID):
		return t.fail(statusIDInUse, "GID '%d' already exists", *t.ID)
	}
	return nil
}

func (t *tool) addGroup() error {
	if !t.validName() {
		return t.fail(statusBadArgument, "'%s' is not a valid group name", t.Name)
	}
	gid, err := t.newGID()
	if err != nil {
		return err
	}
	t.putGroup(gid)
	return t.commit()
}

func (t *tool) newGID() (int, error) {
	if t.ID == nil {
		return t.freeID(host.Group)
	}
	return *t.ID, t.checkGID()
}

func (t *tool) putGroup(gid int) {
	t.group.put(t.Name, hashMark(t.gshadow), strconv.Itoa(gid), "")
	t.gshadow.put(t.Name, "!", "", "")
}

// renumberGroup takes along the users whose primary group it is. Their files stay as they are.
func (t *tool) renumberGroup(group host.Account) error {
	if err := t.checkGID(); err != nil {
		return err
	}
	gid := strconv.Itoa(*t.ID)
	for _, user := range t.passwd.entries() {
		if user[host.FieldPrimary] == group[host.FieldID] {
			t.passwd.set(user, host.FieldPrimary, gid)
		}
	}
	t.group.set(group, host.FieldID, gid)
	return t.commit()
}

func (t *tool) removeGroup(group host.Account) error {
	user := t.passwd.find(host.FieldPrimary, group[host.FieldID])
	if user != nil && !t.Force {
		return t.fail(statusInUse, "cannot remove the primary group of user '%s'", user[host.FieldName])
	}
	t.group.remove(t.Name)
	t.gshadow.remove(t.Name)
	return t.commit()
}
