package shadow

import (
	"cmp"
	"slices"
	"strconv"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/shadow/accounttools"
	"hoist/runner/internal/protocol/wire"
)

// accounts keeps users and groups where the real ones are: in the shadow's /etc/passwd and the files beside it.
type accounts struct{ *view }

func newAccounts(v *view) host.Accounts { return accounts{v} }

func (a accounts) Table(c *host.Call, database string) (host.AccountTable, error) {
	return a.real.Accounts.Table(c, database) // it reads the call's files
}

func (a accounts) Getent(c *host.Call, query host.NameQuery) (host.Output, error) {
	if !a.needsOwnAnswer(query) || !c.Has("getent") {
		return a.real.Accounts.Getent(c, query)
	}
	direct := *c
	direct.Programs = a.real.Programs
	service := accounttools.NameService{
		Real: a.real.FS,
		Ask:  func(query host.NameQuery) (host.Output, error) { return a.real.Accounts.Getent(&direct, query) },
	}
	out, known, err := service.Answer(c, query)
	if !known {
		return a.real.Accounts.Getent(c, query) // which is then assumed
	}
	return out, err
}

// needsOwnAnswer reports whether the shadow has changed the database's own file, and nothing else that the answer depends on.
func (a accounts) needsOwnAnswer(query host.NameQuery) bool {
	paths := query.Files()
	if a.files.ChangedUnder(paths[0]) == "" {
		return false
	}
	isAccounts := slices.Contains([]string{host.Passwd, host.Group, host.Shadow, host.GShadow}, query.Database)
	return a.files.ChangedUnder("/usr/bin/getent") == "" && (isAccounts || a.files.ChangedUnder(paths[1:]...) == "")
}

func (a accounts) Home(name string) string {
	if a.files.ChangedUnder("/etc/passwd") == "" {
		return a.real.Accounts.Home(name)
	}
	field, key := host.FieldName, name
	if name == "" {
		field, key = host.FieldID, strconv.Itoa(a.process.Getuid())
	}
	if user := accountTable(host.FS{Files: a.files}, host.Passwd).Local(field, key); user != nil {
		return user.Text(host.FieldHome)
	}
	if accountTable(a.real.FS, host.Passwd).Local(field, key) != nil {
		return "" // the user has been removed
	}
	return a.real.Accounts.Home(name)
}

// accountTable is empty if the file cannot be read.
func accountTable(files host.FS, database string) host.AccountTable {
	text, _ := files.ReadFile("/etc/" + database)
	return host.AccountTable{Database: database, Text: string(text)}
}

func (a accounts) Change(c *host.Call, change host.AccountChange, commands ...host.Command) error {
	job := accounttools.Job{AccountChange: change, Commands: commands, Real: a.real.FS, LoginUser: a.session.login.Name, Quietly: a.files.Quietly}
	changes, err := job.Run(c)
	for _, change := range changes {
		a.foreseeOnce(change)
	}
	if change.Hash != nil || change.Locked != nil || change.LastDay != nil || change.MaxAge != nil || change.Inactive != nil {
		err = cmp.Or(err, a.Remember(passwordKey+change.Name, passwordNote{Changed: true}))
	}
	return err
}

const passwordKey = "password:"

// passwordNote tells the agents that cannot read /etc/shadow that a user's password, or its life, has changed.
type passwordNote struct{ Changed bool }

func (v *view) knowsNewPassword(name string) bool {
	var note passwordNote
	return v.Recall(passwordKey+name, &note) != nil || note.Changed
}

// foreseeOnce lists an account once, however many steps a task takes with it.
func (a accounts) foreseeOnce(change wire.Change) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range a.verdict.Changes {
		if earlier := &a.verdict.Changes[i]; earlier.Kind == change.Kind && earlier.Name == change.Name {
			earlier.Detail += ", " + change.Detail
			earlier.After = change.After
			return
		}
	}
	a.verdict.Changes = append(a.verdict.Changes, change)
}
