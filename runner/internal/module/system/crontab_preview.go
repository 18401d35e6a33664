package system

import (
	"fmt"
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

func (t *crontab) key() string { return "crontab:" + t.owner() }

func (t *crontab) hasOwner() bool {
	return t.FindAccount(host.Passwd, host.FieldName, t.owner()) != nil
}

// foreseeList is what `crontab -l` would print after the earlier tasks of a preview.
func (t *crontab) foreseeList() (host.Output, error) {
	none := host.Output{RC: 1}
	if _, err := t.LookPath("crontab"); err != nil {
		return none, err
	}
	isRoot := t.Process.Geteuid() == 0
	mayList := isRoot || !slices.Contains(t.command("-l"), "-u")
	if !mayList || !t.hasOwner() {
		return none, nil
	}
	text, found := t.Kept(t.key())
	switch {
	case found:
		return host.Output{Stdout: text}, nil
	case t.Forecast.Impersonates():
		return t.listUnseen(none)
	}
	question := t.About(append(t.spoolFiles(), "/etc/cron.allow", "/etc/cron.deny")...)
	out, err := question.Ask(t.command("-l")...)
	// The program knows neither a file nor a user that only the shadow has.
	if err == nil && isRoot && (t.Shadowed(t.spoolFiles()...) || out.RC == 1 && t.Shadowed("/etc/passwd") && t.hasSpoolFile()) {
		t.Assume("reads the file of the " + t.title())
		return t.readSpoolFile(none)
	}
	return out, err
}

// listUnseen is for a task of a user who exists only in the shadow. The program would list root's table in place of theirs.
func (t *crontab) listUnseen(none host.Output) (host.Output, error) {
	if t.Shadowed(t.spoolFiles()...) {
		return none, t.Unforeseeable("needs a crontab whose file an earlier task changes")
	}
	return none, nil
}

func (t *crontab) readSpoolFile(none host.Output) (host.Output, error) {
	for _, path := range t.spoolFiles() {
		if t.FS.Exists(path) && !t.FS.IsDir(path) {
			text, err := t.Read(path)
			return host.Output{Stdout: text}, err
		}
	}
	return none, nil
}

// foreseeInstall keeps the table for its user and root. Its file gets a header with the time in it, and so is unknown.
func (t *crontab) foreseeInstall(before, after string) error {
	if !t.hasOwner() {
		t.Varies("msg")
		return fmt.Errorf("crontab: user `%s' unknown", t.owner())
	}
	t.Forecast.Keep(t.key(), after, t.owner())
	for _, path := range t.spoolFiles() {
		if t.FS.IsDir(filepath.Dir(path)) {
			t.Obscure(path)
			break
		}
	}
	change := event.Change{Action: event.Modify, Kind: "crontab", Name: t.owner()}
	if before == "" {
		change.Action = event.Add
	}
	t.Foresee(wire.Change{Change: change, Before: digest(before), After: digest(after)})
	return nil
}
