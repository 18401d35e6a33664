package shadow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
)

// newProcess returns the process that a new session would give the request, and doubts the result where that is not sure.
func newProcess(v *view) host.Process {
	if v.preview.As == "" {
		return v.renewedProcess()
	}
	files := host.FS{Files: v.files}
	field, key := host.FieldName, v.preview.As
	if uid, byNumber := strings.CutPrefix(key, "#"); byNumber {
		field, key = host.FieldID, uid
	}
	user := accountTable(files, host.Passwd).Local(field, key)
	if user == nil {
		_ = v.GiveUp("becomes " + v.preview.As + ", who is not known to exist")
		return v.real.Process
	}
	v.renewedProcess() // for its doubts about the login
	if !v.isSureToBecome() {
		v.Assume("becomes " + v.preview.As + ", who does not exist yet, so that sudo cannot be asked")
	}
	return become(v.real.Process, user, groupsOf(accountTable(files, host.Group), user))
}

// userProcess is the agent's process with the numbers of another user, or of its own user as the shadow has it.
type userProcess struct {
	host.Process
	uid, gid int
	groups   []int
	// set holds the variables that differ from the agent's, as NAME=text.
	set []string
}

// become returns the process that sudo would start for a user.
func become(agent host.Process, user host.Account, groups memberships) userProcess {
	name := user[host.FieldName]
	return userProcess{
		Process: agent, uid: user.Number(host.FieldID), gid: user.Number(host.FieldPrimary), groups: groups.ids(),
		set: []string{
			"HOME=" + user.Text(host.FieldHome), "USER=" + name, "LOGNAME=" + name,
			"SHELL=" + cmp.Or(user.Text(host.FieldShell), "/bin/sh"), "MAIL=/var/mail/" + name,
		},
	}
}

func (p userProcess) Getuid() int               { return p.uid }
func (p userProcess) Geteuid() int              { return p.uid }
func (p userProcess) Getgid() int               { return p.gid }
func (p userProcess) Getegid() int              { return p.gid }
func (p userProcess) Getgroups() ([]int, error) { return slices.Clone(p.groups), nil }

func (p userProcess) Environ() []string {
	kept := slices.DeleteFunc(p.Process.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, isSet := p.lookUpSet(name)
		return isSet
	})
	return append(kept, p.set...)
}

func (p userProcess) LookupEnv(name string) (string, bool) {
	if text, isSet := p.lookUpSet(name); isSet {
		return text, true
	}
	return p.Process.LookupEnv(name)
}

func (p userProcess) lookUpSet(name string) (string, bool) {
	for _, pair := range p.set {
		if text, found := strings.CutPrefix(pair, name+"="); found {
			return text, true
		}
	}
	return "", false
}

// membership is a group that a user is in. The name is empty for a primary group that has no entry.
type membership struct {
	name string
	gid  int
}

type memberships []membership

// groupsOf returns a user's primary group, and those that list the user.
func groupsOf(groups host.AccountTable, user host.Account) memberships {
	gid := user.Number(host.FieldPrimary)
	found := memberships{{groups.Local(host.FieldID, strconv.Itoa(gid)).Text(host.FieldName), gid}}
	for _, group := range groups.Entries() {
		if group.HasMember(user.Text(host.FieldName)) && !strings.HasPrefix(group[host.FieldName], "#") {
			found = append(found, membership{group[host.FieldName], group.Number(host.FieldID)})
		}
	}
	return found
}

func (m memberships) without(others memberships) memberships {
	return slices.DeleteFunc(slices.Clone(m), func(group membership) bool { return slices.Contains(others, group) })
}

func (m memberships) ids() (ids []int) {
	for _, group := range m {
		ids = append(ids, group.gid)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
