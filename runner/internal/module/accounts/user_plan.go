package accounts

import (
	"reflect"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

// change is what differs between an account and the task. A nil field is right already.
type change struct {
	host.AccountFields
	// groups is the whole membership, once Join and Leave are done.
	groups []string
}

func (c *change) isEmpty() bool { return reflect.ValueOf(*c).IsZero() }

func differing[T comparable](wanted *T, current T) *T {
	if wanted == nil || *wanted == current {
		return nil
	}
	return wanted
}

// groupChoice holds the groups that a task names.
type groupChoice struct {
	all     host.AccountTable
	primary host.Account
	others  []host.Account
}

func (a *account) wantedGroups() (*groupChoice, error) {
	all, err := a.Accounts.Table(a.Call, host.Group)
	if err != nil {
		return nil, err
	}
	choice := &groupChoice{all: all}
	if a.Group != nil {
		choice.primary, err = findGroup(a.Host, all, *a.Group)
		if err != nil {
			return nil, err
		}
	}
	for key := range strings.SplitSeq(strings.Join(a.Groups, ","), ",") {
		key = strings.TrimSpace(key)
		if key == "" {
			continue
		}
		found, err := findGroup(a.Host, all, key)
		if err != nil {
			return nil, err
		}
		choice.others = append(choice.others, found)
	}
	return choice, nil
}

func (a *account) plan(isNew bool) (*change, error) {
	groups, err := a.wantedGroups()
	if err != nil {
		return nil, err
	}
	c := &change{AccountFields: host.AccountFields{
		ID: differing(a.UID, a.entry.Number(host.FieldID)), Comment: differing(a.Comment, a.entry.Text(host.FieldComment)),
		Home: differing(a.Home, a.entry.Text(host.FieldHome)), Shell: differing(a.Shell, a.entry.Text(host.FieldShell)),
	}}
	if groups.primary != nil {
		c.PrimaryGroup = differing(new(groups.primary.Number(host.FieldID)), a.entry.Number(host.FieldPrimary))
	}
	if a.Groups != nil {
		a.planMembership(c, groups)
	}
	if a.Password == nil && a.PasswordLock == nil && a.Expires == nil && a.Inactive == nil &&
		a.ExpireMin == nil && a.ExpireMax == nil && a.ExpireWarn == nil {
		return c, nil
	}
	shadow, err := lookUp(a.Host, host.Shadow, a.Name, a.Local)
	a.planAgeing(c, shadow)
	a.planPassword(c, shadow, isNew)
	return c, err
}

func (a *account) planMembership(c *change, groups *groupChoice) {
	var final []string
	for _, g := range groups.others {
		if slices.Contains(final, g[host.FieldName]) {
			continue
		}
		final = append(final, g[host.FieldName])
		if !g.HasMember(a.Name) {
			c.Join = append(c.Join, g[host.FieldName])
		}
	}
	for _, g := range groups.all.Entries() {
		if !a.Append && g.HasMember(a.Name) && !slices.Contains(final, g[host.FieldName]) {
			c.Leave = append(c.Leave, g[host.FieldName])
		}
	}
	if c.Join != nil || c.Leave != nil {
		c.groups = final
	}
}

func (a *account) planAgeing(c *change, shadow host.Account) {
	c.LastDay = differing(a.lastDay(), shadow.Number(host.FieldEnds))
	if shadow == nil {
		c.LastDay = a.lastDay() // an entry that is missing, or cannot be read, does not show "never"
	}
	c.Inactive = differing(a.Inactive, shadow.Number(host.FieldInactive))
	c.MinAge = differing(a.ExpireMin, shadow.Number(host.FieldMin))
	c.MaxAge = differing(a.ExpireMax, shadow.Number(host.FieldMax))
	c.WarnDays = differing(a.ExpireWarn, shadow.Number(host.FieldWarn))
}

func (a *account) planPassword(c *change, shadow host.Account, isNew bool) {
	current := a.entry.Text(host.FieldHash)
	if shadow != nil && len(current) <= 1 {
		current = shadow.Text(host.FieldHash)
	}
	if a.Password != nil && (isNew || a.UpdatePassword == "always" && !sameHash(current, *a.Password)) {
		c.Hash = a.Password
		if a.PasswordLock != nil && *a.PasswordLock {
			c.Hash = new("!" + *a.Password)
		}
		return
	}
	c.Locked = differing(a.PasswordLock, strings.HasPrefix(current, "!"))
	if c.Locked != nil && !*c.Locked && strings.Trim(current, "!") == "" {
		a.Warnf("The password of %s stays locked: it has none, so unlocking would let anyone in.", a.Name)
		c.Locked = nil
	}
}

// sameHash ignores a lock, which is password_lock's business, except that "!" must shut an account with no password.
func sameHash(current, wanted string) bool {
	return strings.TrimLeft(current, "!") == strings.TrimLeft(wanted, "!") && (current != "" || wanted == "")
}
