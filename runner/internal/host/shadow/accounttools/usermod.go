package accounttools

import (
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// modifyUser runs usermod, chage and chpasswd in the job's order. Each writes the files for itself.
func (t *tool) modifyUser() error {
	user := t.passwd.named(t.Name)
	if user == nil {
		return t.fail(statusNotFound, "user '%s' does not exist in /etc/passwd", t.Name)
	}
	if t.setsShadow() && (t.shadow.named(t.Name) == nil || user[host.FieldHash] != "x") {
		t.assume("for a user whose password is not kept in /etc/shadow")
	}
	if err := t.usermod(user); err != nil {
		return err
	}
	if err := t.chage(); err != nil {
		return err
	}
	if t.Hash != nil {
		t.setHash(user, *t.Hash)
		t.shadow.set(t.shadow.named(t.Name), host.FieldChanged, today())
	}
	return t.commit()
}

func (t *tool) setsShadow() bool {
	days := []*int{t.LastDay, t.Inactive, t.MinAge, t.MaxAge, t.WarnDays}
	return t.Hash != nil || t.Locked != nil || slices.ContainsFunc(days, func(n *int) bool { return n != nil })
}

func (t *tool) usermod(user host.Account) error {
	if err := t.checkUsermod(user); err != nil {
		return err
	}
	old := slices.Clone(user)
	for field, id := range map[int]*int{host.FieldID: t.ID, host.FieldPrimary: t.PrimaryGroup} {
		if id != nil {
			t.passwd.set(user, field, strconv.Itoa(*id))
		}
	}
	for field, text := range map[int]*string{host.FieldComment: t.Comment, host.FieldHome: t.Home, host.FieldShell: t.Shell} {
		if text != nil {
			t.passwd.set(user, field, *text)
		}
	}
	if t.Home != nil && *t.Home != "/" && strings.HasSuffix(*t.Home, "/") {
		t.assume("with a home that ends in a slash, which only some of its versions drop")
		user[host.FieldHome] = strings.TrimSuffix(*t.Home, "/")
	}
	t.setDays(map[int]*int{host.FieldEnds: t.LastDay, host.FieldInactive: t.Inactive})
	t.setLock(user)
	t.setMembership()
	if err := t.commit(); err != nil {
		return err
	}
	return t.homeFailure(t.takeFilesAlong(old, user))
}

func (t *tool) checkUsermod(user host.Account) error {
	if err := t.checkFields(); err != nil {
		return err
	}
	switch {
	case t.Inactive != nil && *t.Inactive < -1:
		return t.fail(statusBadArgument, "invalid numeric argument '%d'", *t.Inactive)
	case t.ID != nil && !t.NonUnique && t.isTaken(host.Passwd, *t.ID):
		return t.fail(statusIDInUse, "UID '%d' already exists", *t.ID)
	case t.ID != nil || t.Home != nil:
		return t.checkIdle(user)
	}
	return nil
}

func (t *tool) chage() error {
	days := map[int]*int{host.FieldMin: t.MinAge, host.FieldMax: t.MaxAge, host.FieldWarn: t.WarnDays}
	for _, n := range days {
		if n != nil && *n < -1 {
			return t.failIn(t.Commands[len(t.Commands)-1], statusUsage, "invalid numeric argument '"+strconv.Itoa(*n)+"'")
		}
	}
	t.setDays(days)
	return nil
}

func (t *tool) setDays(days map[int]*int) {
	for field, n := range days {
		if n != nil {
			t.shadow.set(t.shadow.named(t.Name), field, dayText(*n))
		}
	}
}

// hashHolder returns the entry that has the user's password, and its table.
func (t *tool) hashHolder(user host.Account) (*table, host.Account) {
	if entry := t.shadow.named(t.Name); entry != nil {
		return t.shadow, entry
	}
	return t.passwd, user
}

func (t *tool) setHash(user host.Account, hash string) {
	table, entry := t.hashHolder(user)
	table.set(entry, host.FieldHash, hash)
}

func (t *tool) setLock(user host.Account) {
	if t.Locked == nil {
		return
	}
	_, entry := t.hashHolder(user)
	hash := strings.TrimPrefix(entry[host.FieldHash], "!")
	if *t.Locked {
		hash = "!" + hash
	}
	t.setHash(user, hash)
	t.passwd.touched = true // usermod writes it anew
}

func (t *tool) setMembership() {
	if t.Join == nil && t.Leave == nil {
		return
	}
	for _, group := range t.gshadow.entries() {
		if group.HasMember(t.Name) != t.group.named(group[host.FieldName]).HasMember(t.Name) {
			t.assume("where /etc/group and /etc/gshadow disagree on the user's groups")
		}
	}
	for _, table := range []*table{t.group, t.gshadow} {
		for _, name := range t.Join {
			table.list(table.named(name), host.FieldMembers, t.Name, true)
		}
		for _, name := range t.Leave {
			table.list(table.named(name), host.FieldMembers, t.Name, false)
		}
	}
}
