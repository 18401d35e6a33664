package accounttools

import (
	"io"
	"slices"

	"hoist/runner/internal/host"
)

// followed are the programs whose work is known in full.
var followed = []string{"useradd", "usermod", "userdel", "groupadd", "groupmod", "groupdel", "chpasswd", "chage"}

// checkProgram fails as running a missing program does.
func (t *tool) checkProgram(name string) error {
	path, err := t.c.LookPath(name)
	if err != nil {
		return err
	}
	if !slices.Contains(followed, name) || !t.c.FS.Exists("/etc/debian_version") || !isCompiled(t.c.FS, path) {
		t.c.Assume("runs " + name + ", which is not of Debian's shadow-utils")
	}
	return nil
}

func isCompiled(files host.FS, path string) bool {
	const magic = "\x7fELF"
	file, err := files.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	return string(start) == magic
}

// checkHost looks for all that makes the tools do more, or other, than this package does.
func (t *tool) checkHost() {
	for _, stage := range []string{"pre", "post"} {
		folder := "/etc/shadow-maint/" + t.program() + "-" + stage + ".d"
		if hasEntries(t.c.FS, folder) {
			t.assume("with the hooks in " + folder)
		}
	}
	for _, setting := range []string{"MAX_MEMBERS_PER_GROUP", "USE_TCB", "FORCE_SHADOW"} {
		if !slices.Contains([]string{"", "0", "no"}, t.logins[setting]) {
			t.assume("with " + setting + " in login.defs")
		}
	}
	if host.SELinuxLoaded() || t.SEUser != "" {
		t.assume("under SELinux")
	}
	if source := t.otherSource(); source != "" {
		t.assume("where accounts also come from " + source)
	}
	for _, table := range t.all() {
		if t.c.FS.Exists(table.path + ".lock") {
			t.assume("while " + table.path + " is locked")
		}
	}
	for _, table := range []*table{t.passwd, t.shadow, t.group, t.gshadow} {
		if !table.isRegular() {
			t.assume("on " + table.path + ", which has a repeated name or an irregular line")
		}
	}
}

// otherSource names a source of accounts besides the files, or is "".
func (t *tool) otherSource() string {
	for _, database := range []string{host.Passwd, host.Group, host.Shadow, "subid"} {
		for _, source := range sourcesOf(t.c.FS, database) {
			switch {
			case isFiles(source) || isAction(source):
			case source == "systemd" && !hasUserRecords(t.c.FS):
			default:
				return source
			}
		}
	}
	return ""
}

// hasUserRecords reports whether systemd has accounts to add, besides its passing ones, whose numbers are out of the way.
func hasUserRecords(files host.FS) bool {
	folders := []string{"/etc/userdb", "/run/userdb", "/run/host/userdb", "/usr/lib/userdb", "/var/lib/systemd/home"}
	return slices.ContainsFunc(folders, func(folder string) bool { return hasEntries(files, folder) })
}

func hasEntries(files host.FS, folder string) bool {
	entries, _ := files.ReadDir(folder)
	return len(entries) > 0
}
