package accounttools

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/host"
)

func (t *tool) addUser() error {
	defaults, err := readUseraddDefaults(t.c.FS)
	if err != nil {
		return err
	}
	t.checkDefaults(defaults)
	if err := t.checkFields(); err != nil {
		return err
	}
	if !t.validName() {
		return t.fail(statusBadArgument, "invalid user name '%s'", t.Name)
	}
	uid, err := t.newUID()
	if err != nil {
		return err
	}
	gid, err := t.newPrimaryGroup(uid, defaults)
	if err != nil {
		return err
	}
	if err := t.addAllSubordinates(); err != nil {
		return err
	}
	home := *cmp.Or(t.Home, new(cmp.Or(defaults["HOME"], "/home")+"/"+t.Name))
	shell := *cmp.Or(t.Shell, new(defaults["SHELL"]))
	t.passwd.put(t.Name, hashMark(t.shadow), strconv.Itoa(uid), strconv.Itoa(gid), *cmp.Or(t.Comment, new("")), home, shell)
	t.shadow.put(t.newShadowEntry(defaults)...)
	if err := t.commit(); err != nil {
		return err
	}
	if t.WithHome {
		if err := t.makeHome(home, cmp.Or(t.Skeleton, defaults["SKEL"], "/etc/skel"), owner{uid, gid}); err != nil {
			return t.homeFailure(err)
		}
	}
	if !t.System && defaults.says("CREATE_MAIL_SPOOL") {
		t.makeMailbox(owner{uid, gid})
	}
	return nil
}

func (t *tool) checkDefaults(defaults settings) {
	for _, setting := range []string{"GROUPS", "USRSKEL", "BTRFS_SUBVOLUME_HOME"} {
		if defaults[setting] != "" && defaults[setting] != "no" {
			t.assume("with " + setting + " in /etc/default/useradd")
		}
	}
	if _, set := defaults["SHELL"]; !set && t.Shell == nil {
		t.assume("with its built-in choice of a shell")
	}
	if t.WithHome && hasEntries(t.c.FS, "/usr/etc/skel") {
		t.assume("with the files in /usr/etc/skel")
	}
}

// checkFields refuses what neither useradd nor usermod takes.
func (t *tool) checkFields() error {
	badHome := t.Home != nil && !strings.HasPrefix(*t.Home, "/")
	badShell := t.Shell != nil && *t.Shell != "" && !strings.ContainsAny((*t.Shell)[:1], "/*")
	if (badHome || badShell) && t.Action == host.ModifyAccount {
		t.assume("with a relative path, which only its older versions take")
	}
	for _, text := range []*string{t.Comment, t.Home, t.Shell} {
		if text != nil && strings.ContainsFunc(*text, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			t.assume("with a control character, which only some of its versions take")
		}
	}
	switch {
	case t.ID != nil && !validID(*t.ID):
		return t.fail(statusBadArgument, "invalid user ID '%d'", *t.ID)
	case badHome:
		return t.fail(statusBadArgument, "invalid home directory '%s'", *t.Home)
	case badShell:
		return t.fail(statusBadArgument, "invalid shell '%s'", *t.Shell)
	}
	return nil
}

func (t *tool) newUID() (int, error) {
	switch {
	case t.ID == nil:
		return t.freeID(host.Passwd)
	case !t.NonUnique && t.isTaken(host.Passwd, *t.ID):
		return 0, t.fail(statusIDInUse, "UID %d is not unique", *t.ID)
	}
	return *t.ID, nil
}

// newPrimaryGroup makes the user's own group, if there is to be one.
func (t *tool) newPrimaryGroup(uid int, defaults settings) (int, error) {
	const users = 100
	if t.PrimaryGroup != nil {
		return *t.PrimaryGroup, nil
	}
	if t.OwnGroup && (t.logins.says("USERGROUPS_ENAB") || t.usesBusyBox()) {
		gid, err := t.ownGroupID(uid)
		if err == nil {
			t.putGroup(gid)
		}
		return gid, err
	}
	field := host.FieldName
	if host.IsAccountID(defaults["GROUP"]) {
		field = host.FieldID
	}
	if group := t.group.find(field, defaults["GROUP"]); group != nil {
		return group.Number(host.FieldID), nil
	}
	return users, nil
}

func (t *tool) addAllSubordinates() error {
	outOfRange := t.ID != nil && *t.ID != 0 && !t.ordinaryRange(host.Passwd).has(*t.ID)
	if t.System || outOfRange || t.usesBusyBox() {
		return nil
	}
	if err := t.addSubordinates(t.subuid, "UID"); err != nil {
		return err
	}
	return t.addSubordinates(t.subgid, "GID")
}

func (t *tool) newShadowEntry(defaults settings) host.Account {
	entry := host.Account{t.Name, "!", today(), "", "", "", "", "", ""}
	if t.System {
		return entry
	}
	entry[host.FieldMin] = dayText(t.logins.number("PASS_MIN_DAYS", -1))
	entry[host.FieldMax] = dayText(t.logins.number("PASS_MAX_DAYS", -1))
	entry[host.FieldWarn] = dayText(t.logins.number("PASS_WARN_AGE", -1))
	entry[host.FieldInactive] = dayText(defaults.number("INACTIVE", -1))
	if defaults["EXPIRE"] == "" {
		return entry
	}
	ends, err := time.Parse(time.DateOnly, defaults["EXPIRE"])
	if err != nil {
		t.assume("with an unusual date as EXPIRE in /etc/default/useradd")
		return entry
	}
	entry[host.FieldEnds] = dayOf(ends)
	return entry
}

func today() string { return dayOf(time.Now()) }

func dayOf(moment time.Time) string { return dayText(int(moment.Unix() / (24 * 60 * 60))) }

func dayText(days int) string {
	if days < 0 {
		return ""
	}
	return strconv.Itoa(days)
}
