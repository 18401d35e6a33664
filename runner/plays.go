package runner

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/launch"
)

const argsOrigin = "<CLI option '-a'>"

// addPluginFolders takes in the plugins beside the plays, which callbacks and the inventory need before those are loaded.
func (c *call) addPluginFolders() {
	switch o := &c.options; {
	case o.AdHoc != nil:
		c.inv.UsePlaybookDir(o.PlaybookDir)
	case o.Role != nil:
		c.inv.Python().AddPlaybookDir(c.inv.PlaybookDir(o.PlaybookDir))
	default:
		c.inv.Python().AddPlaybooks(o.Playbooks)
	}
}

// targets returns the hosts of an ad hoc task, or else all those within the limit.
func (c *call) targets() ([]*inventory.Host, error) {
	if c.options.AdHoc == nil {
		return c.project.Inventory.Targets("all")
	}
	hosts, err := c.project.Inventory.Targets(c.options.AdHoc.Hosts)
	if errors.Is(err, inventory.ErrNoHosts) && c.options.Limit == "" {
		c.inv.Warn("No hosts matched, nothing to do")
		return hosts, nil
	}
	return hosts, err
}

// requestPlays is request, with the play that a role or an ad hoc task stands for.
func (c *call) requestPlays() (request launch.Request, err error) {
	o := &c.options
	request = c.request()
	switch {
	case o.Role != nil:
		request.Play, request.Dir = o.Role.play(), c.inv.PlaybookDir(o.PlaybookDir)
		c.recorded.Title = o.Role.title()
	case o.AdHoc != nil:
		adHoc := c.configuredAdHoc()
		request.Play, err = c.adHocPlay(adHoc)
		request.Dir = c.inv.PlaybookDir(o.PlaybookDir)
		c.recorded.Title, c.recorded.AdHoc = "adhoc "+adHoc.Hosts+" -m "+adHoc.Module, true
	}
	return request, err
}

func (r *Role) title() string {
	title := "role " + r.Name + " " + r.Hosts
	if r.TasksFrom != "" {
		title += " --tasks-from " + r.TasksFrom
	}
	return title
}

func (r *Role) play() *value.Map {
	play := value.NewMap("name", r.Name, "hosts", value.Trust(r.Hosts, diag.Pos{}))
	if r.Strategy != "" {
		play.Set("strategy", r.Strategy)
	}
	if r.TasksFrom == "" {
		play.Set("roles", value.NewList(r.Name))
	} else {
		play.Set("tasks", value.NewList(value.NewMap("import_role", value.NewMap("name", r.Name, "tasks_from", r.TasksFrom))))
	}
	return play
}

// configuredAdHoc fills in what the options leave to the configuration.
func (c *call) configuredAdHoc() AdHoc {
	a, cfg := *c.options.AdHoc, c.inv.Config
	a.Module = cmp.Or(a.Module, cfg.ModuleName)
	a.Args = cmp.Or(a.Args, cfg.ModuleArgs)
	a.PollSeconds = cmp.Or(a.PollSeconds, &cfg.PollInterval)
	return a
}

func (c *call) adHocPlay(a AdHoc) (*value.Map, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	args, err := c.adHocArgs(a.Args)
	if err != nil {
		return nil, err
	}
	task := value.NewMap(a.Module, args)
	if a.TimeoutSeconds != 0 {
		task.Set("timeout", a.TimeoutSeconds)
	}
	if a.AsyncSeconds != 0 {
		task.Update(value.NewMap("async", a.AsyncSeconds, "poll", *a.PollSeconds))
	}
	return value.NewMap("name", adHocName, "hosts", a.Hosts, "gather_facts", false, "tasks", value.NewList(task)), nil
}

const adHocName = "Ansible Ad-Hoc"

func (c *call) adHocArgs(text string) (any, error) {
	if parsed, _ := value.ParseJSON(text); parsed != nil && strings.HasPrefix(text, "{") {
		return c.project.Loader.Load(text, argsOrigin)
	}
	return value.Trust(text, diag.Pos{File: argsOrigin}), nil
}

func (a *AdHoc) check() error {
	short := fqcn.Short(a.Module)
	if short == "import_playbook" {
		return diag.Usagef("'%s' is not a valid action for ad-hoc commands", a.Module)
	}
	if a.Args != "" || !modspec.Lookup(a.Module).Has(modspec.RunsCommand) {
		return nil
	}
	err := diag.Usagef("No argument passed to %s module", a.Module)
	if extension := filepath.Ext(a.Hosts); extension == ".yml" || extension == ".yaml" {
		err.Hint = "To run a playbook, use ansible-playbook or hoist playbook."
	}
	return err
}
