package accounts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine/machinetest"
)

// memoryAccounts adds accounts to tables of its own, by what a change says. It runs no command.
type memoryAccounts struct {
	tables  map[string]string
	changes []host.AccountChange
}

func (m *memoryAccounts) Table(_ *host.Call, database string) (host.AccountTable, error) {
	return host.AccountTable{Database: database, Text: m.tables[database]}, nil
}

func (m *memoryAccounts) Getent(_ *host.Call, query host.NameQuery) (host.Output, error) {
	entry := host.AccountTable{Text: m.tables[query.Database]}.Local(host.FieldName, *query.Key)
	if entry == nil {
		return host.Output{RC: keyNotFound}, nil
	}
	return host.Output{Stdout: strings.Join(entry, ":") + "\n"}, nil
}

func (m *memoryAccounts) Home(name string) string {
	return host.AccountTable{Text: m.tables[host.Passwd]}.Local(host.FieldName, name).Text(host.FieldHome)
}

func (m *memoryAccounts) Change(_ *host.Call, change host.AccountChange, _ ...host.Command) error {
	m.changes = append(m.changes, change)
	switch {
	case change.Action != host.AddAccount:
	case change.Database == host.Group:
		m.tables[host.Group] += fmt.Sprintf("%s:x:%d:\n", change.Name, *change.ID)
	default:
		m.tables[host.Passwd] += fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", change.Name, *change.ID, *change.PrimaryGroup, *change.Home)
	}
	return nil
}

func TestLaterTasksSeeTheAccountsOfAnotherHost(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"bin/getent": "", "srv/bob/keys": keyOne + "\n"})
	s.Accounts = &memoryAccounts{tables: map[string]string{}}
	bob := args{"name": "bob", "uid": 4002, "group": "green", "home": "/srv/bob"}
	assert.Equal(t, 4200, s.Changes("group", args{"name": "green", "gid": 4200}).At("gid"))
	assert.Equal(t, 4200, s.Changes("user", bob).At("group"))
	s.OK("user", bob)
	assert.Contains(t, value.Repr(s.OK("getent", args{"database": "passwd", "key": "bob"})), "'4002'")
	assert.Equal(t, "/srv/bob/keys", s.OK("authorized_key", args{"user": "bob", "key": keyOne, "path": "~bob/keys"}).At("keyfile"))
	assert.Empty(t, s.Calls())
}

func TestAChangeSaysWhatTheUserIsToBecome(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"new/": ""})
	accounts := &memoryAccounts{tables: map[string]string{host.Passwd: "ann:x:1:1::/old:/bin/sh\n", host.Group: "red:x:1:ann\nblue:x:2:\n"}}
	s.Accounts = accounts
	s.Changes("user", args{"name": "ann", "groups": "blue", "home": "/new", "move_home": true, "password": "$1$s$new"})
	s.Changes("user", args{"name": "ann", "state": "absent", "remove": true})
	moved := host.AccountFields{Home: new("/new"), Join: []string{"blue"}, Leave: []string{"red"}}
	assert.Equal(t, []host.AccountChange{
		{Action: host.ModifyAccount, Database: host.Passwd, Name: "ann", AccountFields: moved, WithHome: true},
		{Action: host.ModifyAccount, Database: host.Passwd, Name: "ann", AccountFields: host.AccountFields{Hash: new("$1$s$new")}},
		{Action: host.RemoveAccount, Database: host.Passwd, Name: "ann", WithHome: true},
	}, accounts.changes)
}

func TestANameOfDigitsIsNoNumber(t *testing.T) {
	s := withAnn(t)
	s.Program("bin/getent", `echo 'ldap:*:7000:7000::/home/ann:/bin/sh'`)
	s.OK("user", args{"name": "7000", "state": "absent"})
}
