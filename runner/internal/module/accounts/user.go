package accounts

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type userResult struct {
	module.Result
	Name       string `out:"name"`
	State      string `out:"state"`
	System     *bool  `out:"system,omitempty"`
	CreateHome *bool  `out:"create_home,omitempty"`
	Append     *bool  `out:"append,omitempty"`
	MoveHome   *bool  `out:"move_home,omitempty"`
	Force      *bool  `out:"force,omitempty"`
	Remove     *bool  `out:"remove,omitempty"`
	Password   string `out:"password,omitempty"`
	*userFields
	*keyFields
}

type userFields struct {
	UID     int     `out:"uid"`
	Group   int     `out:"group"`
	Comment string  `out:"comment"`
	Home    string  `out:"home"`
	Shell   string  `out:"shell"`
	Groups  *string `out:"groups,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "user", Summary: "Creates, changes and removes user accounts.", Notes: untried,
		Traits: modspec.Probed,
	}, inTurn(user))
}

// account is one run of the user module.
type account struct {
	*machine.Host
	*userParams
	result *userResult
	// entry is the user's line of passwd.
	entry host.Account
}

func user(h *machine.Host, p *userParams) (*userResult, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	if p.Password != nil && !looksHashed(*p.Password) {
		h.Warnf("The input password appears not to have been hashed. Pass it through the password_hash filter.")
	}
	if p.Append && p.Groups == nil {
		h.Warnf("'append' is set, but no 'groups' are specified. Use 'groups' to name the groups to join.")
	}
	a := &account{Host: h, userParams: p, result: &userResult{Name: p.Name, State: p.State}}
	if err := a.reload(); err != nil {
		return nil, err
	}
	if p.State == "absent" {
		return a.result, a.ensureAbsent()
	}
	return a.result, a.ensurePresent()
}

func (a *account) reload() (err error) {
	a.entry, err = lookUp(a.Host, host.Passwd, a.Name, a.Local)
	return err
}

// did records a step that changes the account, if it worked.
func (a *account) did(err error) error {
	a.result.Changed = a.result.Changed || err == nil
	return err
}

func (a *account) ensureAbsent() error {
	if a.entry == nil {
		return nil
	}
	a.result.Force, a.result.Remove = &a.Force, &a.userParams.Remove
	return a.did(a.remove())
}

func (a *account) ensurePresent() error {
	isNew := a.entry == nil
	// As in Ansible, a host that lacks libuser fails now, and not on the day that the account must change.
	if a.Local && !isNew && !a.Has("lgroupmod") {
		return errors.New(`Failed to find required executable "lgroupmod": 'local' needs libuser's programs`)
	}
	if isNew {
		if err := a.create(); err != nil || a.Check {
			return err
		}
		a.result.System, a.result.CreateHome = &a.System, &a.CreateHome
	} else {
		a.result.Append, a.result.MoveHome = &a.Append, &a.MoveHome
	}
	if err := a.update(isNew); err != nil {
		return err
	}
	a.describe()
	if err := a.ensureHome(); err != nil || !a.GenerateKey {
		return err
	}
	return a.ensureKey()
}

// create makes the bare account. What is secret, or not for every toolset to set at once, is left to update.
func (a *account) create() error {
	if a.Check {
		// An earlier task may be the one that makes the groups.
		return a.did(nil)
	}
	groups, err := a.wantedGroups()
	if err != nil {
		return err
	}
	if err := a.did(a.add(groups)); err != nil {
		return err
	}
	if err := a.reload(); err != nil || a.entry != nil {
		return err
	}
	return fmt.Errorf("the user %s was added, but cannot be looked up", a.Name)
}

func (a *account) update(isNew bool) error {
	wanted, err := a.plan(isNew)
	if err != nil || wanted.isEmpty() {
		return err
	}
	if err := a.did(a.modify(wanted)); err != nil {
		return err
	}
	return a.reload()
}

func (a *account) describe() {
	a.result.userFields = &userFields{
		UID: a.entry.Number(host.FieldID), Group: a.entry.Number(host.FieldPrimary), Comment: a.entry.Text(host.FieldComment),
		Home: a.entry.Text(host.FieldHome), Shell: a.entry.Text(host.FieldShell),
	}
	if a.Groups != nil {
		a.result.Groups = new(strings.Join(a.Groups, ","))
	}
	if a.Password != nil {
		a.result.Password = "NOT_LOGGING_PASSWORD"
	}
}
