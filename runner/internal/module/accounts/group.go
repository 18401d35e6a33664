package accounts

import (
	"errors"
	"fmt"
	"strconv"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type groupParams struct {
	Name      string `arg:"name,required" doc:"The group's name."`
	State     string `arg:"state" default:"present" choices:"absent,present" doc:"Whether the group should exist."`
	GID       *int   `arg:"gid" doc:"The group's number."`
	NonUnique bool   `arg:"non_unique" default:"false" doc:"Allow a gid that another group has."`
	System    bool   `arg:"system" default:"false" doc:"Number a new group from the system range."`
	GIDMin    *int   `arg:"gid_min" doc:"The lowest number that a new group may be given."`
	GIDMax    *int   `arg:"gid_max" doc:"The highest number that a new group may be given."`
	Force     bool   `arg:"force" default:"false" doc:"Remove the group even if it is some user's primary group."`
	Local     bool   `arg:"local" default:"false" doc:"Look only at /etc/group, and change it with libuser's programs."`
}

type groupResult struct {
	module.Result
	Name   string `out:"name"`
	State  string `out:"state"`
	System *bool  `out:"system,omitempty"`
	GID    *int   `out:"gid,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "group", Summary: "Creates, renumbers and removes groups.", Notes: untried,
		Rules:  modspec.Rules{If: []modspec.RequiredIf{{Param: "non_unique", Value: true, Needs: []string{"gid"}}}},
		Traits: modspec.Probed,
	}, inTurn(group))
}

func (p *groupParams) validate() error {
	switch {
	case p.Local && p.Force:
		return errors.New("force is not a valid option for local, force=True and local=True are mutually exclusive")
	case p.Local && p.GIDMin != nil:
		return notWithLocal("gid_min")
	case p.Local && p.GIDMax != nil:
		return notWithLocal("gid_max")
	}
	return machine.CheckName("name", p.Name)
}

func notWithLocal(parameter string) error {
	return fmt.Errorf("'%s' can not be used with 'local'", parameter)
}

func group(h *machine.Host, p *groupParams) (*groupResult, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	entry, err := lookUp(h, host.Group, p.Name, p.Local)
	if err != nil {
		return nil, err
	}
	result := &groupResult{Name: p.Name, State: p.State}
	switch {
	case p.State == "absent" && entry != nil:
		result.Changed = true
		err = removeGroup(h, p)
	case p.State == "absent":
	case entry == nil:
		result.Changed = true
		err = addGroup(h, p)
	case p.GID != nil && *p.GID != entry.Number(host.FieldID):
		result.Changed = true
		err = renumberGroup(h, p)
	}
	if err != nil {
		return &groupResult{Name: p.Name}, err
	}
	if result.Changed && !h.Check {
		entry, err = lookUp(h, host.Group, p.Name, p.Local)
	}
	if entry != nil {
		result.System, result.GID = &p.System, new(entry.Number(host.FieldID))
	}
	return result, err
}

func (p *groupParams) change(action host.AccountAction) host.AccountChange {
	return host.AccountChange{
		Action: action, Database: host.Group, Name: p.Name, AccountFields: host.AccountFields{ID: p.GID},
		System: p.System, LowestID: p.GIDMin, HighestID: p.GIDMax, NonUnique: p.NonUnique, Force: p.Force,
	}
}

func removeGroup(h *machine.Host, p *groupParams) error {
	tools := toolsOf(h, p.Local)
	if tools == busyBox {
		return apply(h, p.change(host.RemoveAccount), machine.Argv{"delgroup", p.Name})
	}
	return apply(h, p.change(host.RemoveAccount), machine.Argv{tools.program("groupdel")}.If(p.Force, "-f").With(p.Name))
}

func addGroup(h *machine.Host, p *groupParams) error {
	tools := toolsOf(h, p.Local)
	if err := checkGID(h, p, tools); err != nil {
		return err
	}
	if tools == busyBox {
		if err := notOnBusyBox(map[string]bool{"gid_min": p.GIDMin != nil, "gid_max": p.GIDMax != nil, "non_unique": p.NonUnique}); err != nil {
			return err
		}
		return apply(h, p.change(host.AddAccount), machine.Argv{"addgroup"}.Option("-g", p.GID).If(p.System, "-S").With(p.Name))
	}
	return apply(h, p.change(host.AddAccount), machine.Argv{tools.program("groupadd")}.Option("-g", p.GID).If(p.NonUnique, "-o").If(p.System, "-r").
		Option("-KGID_MIN=", p.GIDMin).Option("-KGID_MAX=", p.GIDMax).With(p.Name))
}

func renumberGroup(h *machine.Host, p *groupParams) error {
	tools := toolsOf(h, p.Local)
	if err := checkGID(h, p, tools); err != nil {
		return err
	}
	if tools == busyBox {
		return rewrite(h, host.Group, p.Name, map[int]string{host.FieldID: strconv.Itoa(*p.GID)})
	}
	return apply(h, p.change(host.ModifyAccount), machine.Argv{tools.program("groupmod")}.Option("-g", p.GID).If(p.NonUnique, "-o").With(p.Name))
}

// checkGID refuses a number that is taken, where the tools would not.
func checkGID(h *machine.Host, p *groupParams, tools toolset) error {
	if p.GID == nil || p.NonUnique || tools == shadowUtils {
		return nil
	}
	groups, err := h.Accounts.Table(h.Call, host.Group)
	if err != nil {
		return err
	}
	other, err := groups.Find(h.Call, host.FieldID, strconv.Itoa(*p.GID))
	if other != nil && other[host.FieldName] != p.Name {
		return fmt.Errorf("GID '%d' already exists with group '%s'", *p.GID, other[host.FieldName])
	}
	return err
}
