package accounttools

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// trait is one thing that a reviewer is told of an account.
type trait struct {
	name, text string
	secret     bool
}

// state is nil for an account that does not exist. It holds nothing that depends on the day of the run.
type state []trait

// states are those of the user and the group that have the job's name.
type states struct{ user, group state }

// states goes by the files, since a failed job leaves edits in its tables that were never saved.
func (t *tool) states() (s states) {
	saved := func(of *table) host.AccountTable { return host.AccountTable{Text: of.saved} }
	if group := saved(t.group).Local(host.FieldName, t.Name); group != nil {
		s.group = state{{name: "gid", text: group[host.FieldID]}}
	}
	user := saved(t.passwd).Local(host.FieldName, t.Name)
	if user == nil || t.Database != host.Passwd {
		return s
	}
	var groups []string
	for _, group := range saved(t.group).Entries() {
		if group.HasMember(t.Name) {
			groups = append(groups, group[host.FieldName])
		}
	}
	shadow := saved(t.shadow).Local(host.FieldName, t.Name)
	hash, locked := strings.CutPrefix(cmp.Or(shadow.Text(host.FieldHash), user[host.FieldHash]), "!")
	s.user = state{
		{name: "uid", text: user[host.FieldID]},
		{name: "gid", text: user.Text(host.FieldPrimary)},
		{name: "home", text: user.Text(host.FieldHome)},
		{name: "shell", text: user.Text(host.FieldShell)},
		{name: "comment", text: user.Text(host.FieldComment)},
		{name: "groups", text: strings.Join(groups, ",")},
		{name: "password", text: hash, secret: true},
		{name: "locked", text: map[bool]string{true: "yes", false: "no"}[locked]},
		{name: "minimum age", text: shadow.Text(host.FieldMin)},
		{name: "maximum age", text: shadow.Text(host.FieldMax)},
		{name: "warning days", text: shadow.Text(host.FieldWarn)},
		{name: "inactive days", text: shadow.Text(host.FieldInactive)},
		{name: "last day", text: shadow.Text(host.FieldEnds)},
	}
	return s
}

func (t *tool) changesSince(before states) (changes []wire.Change) {
	after := t.states()
	if change, differs := t.compare(event.UserKind, before.user, after.user); differs {
		if t.WithHome && t.Action == host.ModifyAccount {
			change.Detail += ", old home moved"
		}
		changes = append(changes, change)
	}
	if change, differs := t.compare("group", before.group, after.group); differs {
		changes = append(changes, change)
	}
	return changes
}

func (t *tool) compare(kind string, before, after state) (change wire.Change, differs bool) {
	change = wire.Change{Change: event.Change{Kind: kind, Name: t.Name}, Before: before.digest(), After: after.digest()}
	switch {
	case before == nil:
		change.Action, change.Detail = event.Add, after.summary()
	case after == nil:
		change.Action = event.Remove
	default:
		change.Action, change.Detail = event.Modify, after.differenceFrom(before)
	}
	return change, change.Before != change.After
}

func (s state) digest() string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", s)))
}

// summary tells the traits that a new account is known by, which come first.
func (s state) summary() string {
	const told = 4
	var words []string
	for _, trait := range s[:min(len(s), told)] {
		words = append(words, trait.name+" "+trait.shown())
	}
	return strings.Join(words, ", ")
}

func (s state) differenceFrom(before state) string {
	var words []string
	for i, trait := range s {
		switch {
		case trait == before[i]:
		case trait.secret:
			words = append(words, "new "+trait.name)
		default:
			words = append(words, trait.name+" "+before[i].shown()+" -> "+trait.shown())
		}
	}
	return strings.Join(words, ", ")
}

func (t trait) shown() string { return cmp.Or(t.text, "none") }
