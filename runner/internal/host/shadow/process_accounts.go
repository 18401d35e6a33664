package shadow

import (
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host"
)

// entries returns a user's real entry and the shadow's.
func (r *renewal) entries(database, name string) (before, after host.Account) {
	return accountTable(r.real, database).Local(host.FieldName, name), accountTable(r.shadow, database).Local(host.FieldName, name)
}

// regrouped returns the groups that a user joins and leaves in the shadow.
func (r *renewal) regrouped(name string) (joined, left memberships) {
	if !r.isTouched("/etc/group") {
		return nil, nil
	}
	user := accountTable(r.real, host.Passwd).Local(host.FieldName, name)
	if user == nil {
		user = host.Account{name} // a user of a directory service may be in local groups
	}
	before, after := groupsOf(accountTable(r.real, host.Group), user), groupsOf(accountTable(r.shadow, host.Group), user)
	return after.without(before), before.without(after)
}

// process gives the agent the numbers, groups and home that the shadow has for its user.
func (r *renewal) process(agent host.Process) host.Process {
	if r.movesUser(r.own.Name) {
		if _, user := r.entries(host.Passwd, r.own.Name); user != nil {
			return become(agent, user, groupsOf(accountTable(r.shadow, host.Group), user))
		}
	}
	joined, left := r.regrouped(r.own.Name)
	if len(joined)+len(left) == 0 {
		return agent
	}
	groups, _ := agent.Getgroups()
	groups = slices.DeleteFunc(groups, func(gid int) bool { return gid != agent.Getgid() && slices.Contains(left.ids(), gid) })
	groups = append(groups, joined.ids()...)
	slices.Sort(groups)
	return userProcess{Process: agent, uid: agent.Getuid(), gid: agent.Getgid(), groups: slices.Compact(groups)}
}

// movesUser reports whether the shadow changes more of a user's entry than its comment.
func (r *renewal) movesUser(name string) bool {
	if !r.isTouched("/etc/passwd") {
		return false
	}
	before, after := r.entries(host.Passwd, name)
	fields := []int{host.FieldHash, host.FieldID, host.FieldPrimary, host.FieldHome, host.FieldShell}
	return slices.ContainsFunc(fields, func(field int) bool { return before.Text(field) != after.Text(field) })
}

// alteredAccount returns the file in which the shadow changes an account that the session depends on, or "".
func (r *renewal) alteredAccount() string {
	switch {
	case r.movesUser(r.login.Name) || r.movesUser(r.own.Name):
		return "/etc/passwd"
	case r.groupsMatter():
		return "/etc/group"
	case r.passwordsMatter():
		return "/etc/shadow"
	}
	return ""
}

func (r *renewal) groupsMatter() bool {
	joined, left := r.regrouped(r.login.Name)
	if !r.becomes() {
		// A login keeps its groups until it ends, which the agent cannot foretell. They make no difference to root.
		return r.own.UID != "0" && len(joined)+len(left) > 0
	}
	ownJoined, ownLeft := r.regrouped(r.own.Name)
	changed := slices.Concat(joined, left, ownJoined, ownLeft)
	if len(changed) == 0 {
		return false
	}
	words, whole := r.rules()
	if !whole && len(changed) > len(ownJoined) {
		return true // that the become user joins a group is the one change that takes no right away
	}
	return slices.ContainsFunc(changed, func(group membership) bool {
		return slices.Contains(words, group.name) || slices.Contains(words, strconv.Itoa(group.gid))
	})
}

func (r *renewal) passwordsMatter() bool {
	if !r.isTouched("/etc/shadow") {
		return false
	}
	if _, err := r.real.ReadFile("/etc/shadow"); err != nil {
		return r.probe.knowsNewPassword(r.login.Name)
	}
	if r.changesPassword(r.login.Name) || r.probe.verdict.Certainty != event.Certain {
		return true
	}
	if !r.changesPassword(r.own.Name) {
		return false
	}
	words, _ := r.rules()
	return r.Su || slices.ContainsFunc(words, func(word string) bool { return slices.Contains([]string{"rootpw", "targetpw", "runaspw"}, word) })
}

// changesPassword reports whether the shadow changes a user's password, or limits the life of that or of the account.
func (r *renewal) changesPassword(name string) bool {
	before, after := r.entries(host.Shadow, name)
	fields := []int{host.FieldHash, host.FieldChanged, host.FieldMax, host.FieldInactive, host.FieldEnds}
	return slices.ContainsFunc(fields, func(field int) bool { return before.Text(field) != after.Text(field) })
}

var ruleWord = once.Regexp(`[\w.-]+`)

// rules returns the words of the session's files, less their comments. whole says that all of them could be read.
func (r *renewal) rules() (words []string, whole bool) {
	whole = true
	for _, path := range r.files {
		if info, err := r.real.Stat(path); err != nil || !info.Mode().IsRegular() || slices.Contains(r.programs(), path) {
			continue
		}
		text, err := r.real.ReadFile(path)
		whole = whole && err == nil
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, "#") {
				words = append(words, ruleWord().FindAllString(line, -1)...)
			}
		}
	}
	return words, whole
}
