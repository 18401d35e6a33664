// Package accounts holds the modules that manage users, groups and their SSH keys.
package accounts

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
)

// findGroup finds a group that must exist, by id or name.
func findGroup(h *machine.Host, groups host.AccountTable, key string) (host.Account, error) {
	if err := machine.CheckName("group", key); err != nil {
		return nil, err
	}
	if host.IsAccountID(key) {
		if found, err := groups.Find(h.Call, host.FieldID, key); found != nil || err != nil {
			return found, err
		}
	}
	found, err := groups.Find(h.Call, host.FieldName, key)
	if found == nil && err == nil {
		err = fmt.Errorf("Group %s does not exist", key)
	}
	return found, err
}

// lookUp finds one entry by name. With local, only the file counts.
func lookUp(h *machine.Host, database, name string, local bool) (host.Account, error) {
	table, err := h.Accounts.Table(h.Call, database)
	switch {
	case err != nil:
		return nil, err
	case local:
		return table.Local(host.FieldName, name), nil
	}
	return table.Find(h.Call, host.FieldName, name)
}

// apply has the commands carry out a change, unless in check mode.
func apply(h *machine.Host, change host.AccountChange, lines ...machine.Argv) error {
	if h.Check {
		return nil
	}
	commands := make([]host.Command, len(lines))
	for i, argv := range lines {
		commands[i].Argv = argv
	}
	return h.Accounts.Change(h.Call, change, commands...)
}

// rewrite sets fields of an entry in the file itself, for systems that have no program to do it.
func rewrite(h *machine.Host, database, name string, fields map[int]string) error {
	if len(fields) == 0 {
		return nil
	}
	return h.Rewrite("/etc/"+database, func(text string) (string, error) {
		entries := host.AccountTable{Text: text}.Entries()
		at := slices.IndexFunc(entries, func(entry host.Account) bool { return entry.Has(host.FieldName, name) })
		for field, text := range fields {
			if at < 0 || field >= len(entries[at]) {
				return "", fmt.Errorf("/etc/%s has no whole entry for %s", database, name)
			}
			entries[at][field] = text
		}
		return tableText(entries), nil
	})
}

func tableText(entries []host.Account) string {
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = strings.Join(entry, ":")
	}
	return machine.Text(lines)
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
