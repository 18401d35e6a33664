package control

import (
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type addHostParams struct {
	Name   string   `arg:"name,required" alias:"host,hostname" doc:"The host's name, with a port after a colon if it needs one."`
	Groups []string `arg:"groups" alias:"group,groupname" doc:"The groups to put it in."`
}

type groupByParams struct {
	Key     string   `arg:"key,required" doc:"The group to put the host in."`
	Parents []string `arg:"parents" default:"all" doc:"The groups that hold that group."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "add_host", Summary: "Adds a host to the inventory for this run. Other parameters become its variables.",
		Traits: onController | modspec.OpenArgs | modspec.OncePerBatch | modspec.SetsFacts | modspec.ChangesInventory,
	}, addHost)
	action.Define(modspec.Spec{
		Name: "group_by", Summary: "Puts a host in a group for this run.",
		Traits: onController | modspec.SetsFacts | modspec.ChangesInventory,
	}, groupBy)
}

func addHost(c *action.Context, p *addHostParams) (*action.Outcome, error) {
	shown := c.Args.Clone()
	for _, name := range []string{"name", "hostname", "groups", "groupname"} {
		shown.Delete(name)
	}
	if host, port := inventory.ParseAddress(p.Name); port != 0 {
		p.Name = host
		shown.Set("ansible_ssh_port", port)
	}
	added := action.AddHost{Name: p.Name, Vars: value.NewMap()}
	for name, v := range shown.Fields() {
		added.Vars.Set(name, markedIf(c.Templar.Tainted(), v))
	}
	for _, group := range p.Groups {
		group = strings.TrimSpace(group)
		if group != "" {
			added.Groups = append(added.Groups, group)
		}
	}
	outcome := action.NewOutcome(value.NewMap(
		"changed", !c.Again(value.Repr(c.Args)) && added.Changes(c),
		"add_host", value.NewMap("host_name", p.Name, "groups", value.Strings(added.Groups), "host_vars", shown),
	))
	outcome.Effects = []action.Effect{added}
	return outcome, nil
}

func groupBy(c *action.Context, p *groupByParams) (*action.Outcome, error) {
	joined := action.JoinGroup{Group: strings.ReplaceAll(p.Key, " ", "-")}
	for _, parent := range p.Parents {
		joined.Parents = append(joined.Parents, strings.ReplaceAll(parent, " ", "-"))
	}
	changed := !c.Again(value.Repr(c.Args)) && joined.Changes(c)
	outcome := action.NewOutcome(value.NewMap("changed", changed, "add_group", joined.Group, "parent_groups", value.Strings(joined.Parents)))
	outcome.Effects = []action.Effect{joined}
	return outcome, nil
}
