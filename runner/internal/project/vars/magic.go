package vars

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

var magicNames = []string{
	"ansible_collection_name", "ansible_current_hosts", "ansible_dependent_role_names", "ansible_facts", "ansible_failed_hosts",
	"ansible_play_batch", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_name", "ansible_play_role_names",
	"ansible_role_name", "ansible_role_names", "ansible_search_path", "environment", "group_names", "groups", "hostvars",
	"inventory_hostname", "inventory_hostname_short", "play_hosts", "playbook_dir", "role_name", "role_names", "role_path", "role_uuid",
}

// magic returns a variable that the run itself defines, and nothing overrides.
func (s *Scope) magic(name string) (any, bool) {
	switch name {
	case "groups":
		return s.manager.Inventory.GroupsVar(), true
	case "hostvars":
		return hostVars{s.play, cmp.Or(s.viewer, s.host), s.guess}, true
	case "playbook_dir":
		return s.play.Dir, true
	case "inventory_hostname", "inventory_hostname_short", "group_names", "ansible_facts":
		return s.ofHost(name)
	case "role_name", "role_path", "role_uuid", "ansible_role_name", "ansible_collection_name":
		return ofRole(s.context.Role, name)
	}
	if v, ok := s.manager.Run.Get(name); ok || s.hostOnly {
		return v, ok
	}
	return s.ofPlay(name)
}

func (s *Scope) ofHost(name string) (any, bool) {
	switch {
	case s.host == nil:
		return nil, false
	case name == "inventory_hostname":
		return s.host.Name, true
	case name == "inventory_hostname_short":
		return s.listed.host.ShortName(), true
	case name == "group_names":
		return value.Strings(s.manager.Inventory.GroupNames(s.listed.host)), true
	case s.hidesFacts(): // tests of roles fake their facts this way
		return nil, false
	}
	return value.Unsafe{Value: s.host.currentFacts().short}, true
}

// hidesFacts reports whether a variable that outranks facts is named ansible_facts.
func (s *Scope) hidesFacts() (hides bool) {
	s.eachLayer(func(rank string, layer *value.Map) bool {
		if rank != factRank {
			_, hides = s.read(layer, "ansible_facts")
		}
		return rank != factRank && !hides
	})
	return hides
}

func ofRole(role *playbook.Role, name string) (any, bool) {
	switch {
	case role == nil:
		return nil, false
	case name == "role_name":
		return role.Name, true
	case name == "role_path":
		return role.Path, true
	case name == "ansible_role_name":
		return role.FullName(), true
	case name == "role_uuid":
		sum := sha256.Sum256([]byte(role.Identity))
		return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]), true
	case role.Collection == "":
		return nil, true
	}
	return role.Collection, true
}

func (s *Scope) ofPlay(name string) (any, bool) {
	switch name {
	case "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts", "ansible_current_hosts", "ansible_failed_hosts":
		return s.play.hostList(name), true
	case "ansible_play_name":
		return s.play.name, true
	case "ansible_play_role_names", "role_names":
		return s.play.roleNames(true, false), true
	case "ansible_dependent_role_names":
		return s.play.roleNames(false, true), true
	case "ansible_role_names":
		return s.play.roleNames(true, true), true
	case "ansible_search_path":
		return value.Strings(s.shownSearchPath()), true
	case "environment":
		return value.NewList(s.context.Environment...), true
	case "vars":
		return s, true
	}
	return nil, false
}

// hostVars is the variable hostvars, as one host sees it.
type hostVars struct {
	play   *Play
	viewer *Host
	guess  *Guess
}

var noContext = &playbook.Context{}

func (v hostVars) Lookup(name string) (any, bool) {
	m := v.play.manager
	if m.Inventory.Host(name) == nil {
		return nil, false
	}
	host := m.Host(name)
	if v.guess != nil {
		return v.guess.hostVariables(host), true
	}
	listed, err := host.listing(v.play.folders)
	if err != nil {
		// A View cannot fail, but a value that is opened on first use can.
		return &value.Vault{Open: func() (string, error) { return "", err }}, true
	}
	scope := &Scope{manager: m, play: v.play, context: noContext, host: host, listed: listed, hostOnly: true, searchPath: v.play.folders}
	scope.viewer, scope.promised = v.viewer, v.play.promised(v.viewer, host)
	return scope, true
}

// doubtRace tells a preview if what a host reads of another in the batch may depend on which of them is quicker.
func (s *Scope) doubtRace(name string) {
	if s.viewer == s.host || s.FromInventory(name) {
		return
	}
	if _, isMagic := s.magic(name); isMagic && name != "ansible_facts" || !slices.Contains(s.play.batch, s.host.Name) {
		return
	}
	doubt := &value.Doubt{Level: value.Varying, Reason: "lets each host go at its own pace, and one reads what another may have set by then"}
	s.manager.Templates.Cast(doubt, s.play.Pos)
}

func (v hostVars) Names() []string { return v.play.manager.Inventory.HostNames() }

// shownSearchPath leaves out the playbook's folder at the end, if it has come before.
func (s *Scope) shownSearchPath() []string {
	last := len(s.searchPath) - 1
	if slices.Index(s.searchPath, s.searchPath[last]) < last {
		return s.searchPath[:last]
	}
	return s.searchPath
}
