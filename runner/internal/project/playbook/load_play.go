package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

var promptKeys = []string{"name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe"}

func (l *Loader) play(entry *value.Map, dir string, from importing) (*Play, error) {
	if err := checkPlay(entry); err != nil {
		return nil, err
	}
	play := &Play{
		Pos: entry.Pos, Dir: dir, Name: entry.At("name"), Hosts: entry.At("hosts"), Strategy: entry.At("strategy"),
		Serial: entry.At("serial"), Order: entry.At("order"), MaxFailPercentage: entry.At("max_fail_percentage"),
		GatherFacts: entry.At("gather_facts"), VarsFiles: value.Listify(entry.At("vars_files")),
		Context: &Context{Tags: from.context.Tags, When: from.context.When},
	}
	loading := &load{Loader: l, play: play, render: l.Renderer(play), added: &play.Additions}
	if err := loading.playHeader(entry, from.vars); err != nil {
		return nil, err
	}
	if err := loading.playBody(entry); err != nil {
		return nil, err
	}
	return play, loading.playSetup(entry)
}

func checkPlay(entry *value.Map) error {
	if err := checkKeywords(entry, "Play", playKeywords); err != nil {
		return err
	}
	hosts := value.Listify(entry.At("hosts"))
	switch {
	case !entry.Has("hosts"):
		return diag.Syntaxf(entry.Pos, "the field 'hosts' is required but was not set")
	case !value.Truthy(entry.At("hosts")) || slices.Contains(hosts, nil):
		return diag.Syntaxf(entry.PosOf("hosts"), "Hosts list cannot be empty or hold an empty entry")
	case entry.Has("user") && entry.Has("remote_user"):
		return diag.Syntaxf(entry.PosOf("user"), "both 'user' and 'remote_user' are set for this play").WithHint("Keep remote_user.")
	}
	for _, host := range hosts {
		if value.TypeName(host) != "str" {
			return diag.Syntaxf(entry.PosOf("hosts"), "Hosts list contains an invalid host value: %s", value.Repr(host))
		}
	}
	return nil
}

// playHeader reads what the play's tasks may depend on when they are loaded.
func (l *load) playHeader(entry, importedVars *value.Map) error {
	play := l.play
	vars, err := l.variables(entry.At("vars"), entry.PosOf("vars"))
	if err != nil {
		return err
	}
	play.Vars = vars.Clone()
	play.Vars.Update(importedVars)
	prompts := value.NewList(value.Listify(entry.At("vars_prompt"))...)
	play.Prompts, err = entries(prompts, "prompt", entry.PosOf("vars_prompt"))
	if err != nil {
		return err
	}
	for _, prompt := range play.Prompts {
		if err := checkKeywords(prompt, "vars_prompt entry", promptKeys); err != nil {
			return err
		}
		if !prompt.Has("name") {
			return diag.Syntaxf(prompt.Pos, "a vars_prompt entry needs a name")
		}
	}
	inherited := entry.Clone()
	inherited.Delete("vars")
	if user, ok := inherited.Delete("user"); ok {
		inherited.Set(string(RemoteUser), user)
	}
	if err := l.inherit(play.Context, inherited); err != nil {
		return err
	}
	if collection := collectionAround(play.Dir); collection != "" {
		play.Context.Collections = append([]string{collection}, play.Context.Collections...)
	}
	return nil
}

func (l *load) playBody(entry *value.Map) error {
	roles, err := l.listedRoles(entry.At("roles"), l.play.Context.via("roles"), entry.PosOf("roles"))
	if err != nil {
		return err
	}
	// A play's handlers neither wait for the condition of the import_playbook, nor do tags select them.
	handlers := l.play.Context.via("handlers")
	handlers.When = nil
	if err := l.handlers(entry.At("handlers"), handlers, entry.PosOf("handlers")); err != nil {
		return err
	}
	force, err := l.flag(l.play.Context, entry, "force_handlers", l.ForceHandlers)
	if err != nil {
		return err
	}
	l.play.Body = &Block{}
	for _, key := range []string{"pre_tasks", "tasks", "post_tasks"} {
		c := l.play.Context.via(key)
		section := &Block{}
		section.Tasks, err = l.nodes(entry.At(key), c, entry.PosOf(key))
		if err != nil {
			return err
		}
		if key == "tasks" {
			section.Tasks = append(roles, section.Tasks...)
		}
		flush := &Task{
			Context: &Context{Route: c.Route + "/flush"}, Pos: entry.Pos, Kind: Meta, Action: "meta", Implicit: true,
			Args: value.NewMap(modspec.RawParams, "flush_handlers"),
		}
		switch {
		case !l.Tags.Selects(extended(c.Tags, "always")):
		case force:
			section.Always = []Node{flush}
		default:
			section.Tasks = append(section.Tasks, flush)
		}
		l.play.Body.Tasks = append(l.play.Body.Tasks, section)
	}
	return nil
}

// flag reads a boolean that must be known at load time.
func (l *load) flag(c *Context, entry *value.Map, key string, otherwise bool) (bool, error) {
	v, err := l.static(c, entry.At(key))
	if err != nil || v == nil {
		return otherwise, diag.At(entry.PosOf(key), err)
	}
	flag, ok := value.ParseBool(v)
	if !ok {
		return false, diag.Syntaxf(entry.PosOf(key), "%s must be true or false, not %s", key, value.Repr(v))
	}
	return flag, nil
}

// playSetup makes the tasks that come before the play's own.
func (l *load) playSetup(entry *value.Map) error {
	c := l.play.Context.via("setup")
	c.settings = extended(c.settings, Setting{Keyword: RunOnce, Value: false})
	if len(c.Tags) == 0 {
		c.Tags = []string{"always"}
	}
	args := value.NewMap()
	for _, key := range []string{"gather_subset", "gather_timeout", "fact_path"} {
		if v := entry.At(key); v != nil {
			args.Set(key, v)
		} else if v, _ := l.Config.Get("DEFAULT_" + strings.ToUpper(key)); v != nil && l.Config.Classic() { // 2.18 dropped these settings
			args.Set(key, v)
		}
	}
	gather, err := l.addedTask(c, "Gathering Facts", "gather_facts", args, entry.Pos)
	if err != nil {
		return err
	}
	gather.Gathers = true
	l.play.Setup = &Block{}
	if l.Tags.Selects(gather.Tags) {
		l.play.Setup.Tasks = []Node{gather}
	}
	validation, err := l.playValidation(entry, c.via("validate"))
	if validation != nil {
		l.play.Setup.Tasks = append(l.play.Setup.Tasks, validation)
	}
	return err
}

// addedTask makes a task that no file spells out.
func (l *load) addedTask(c *Context, name any, action string, args *value.Map, pos diag.Pos) (*Task, error) {
	module, err := l.FindModule("ansible.builtin."+action, c, l.play.Dir, pos)
	return &Task{Context: c, Pos: pos, Name: name, Action: action, Module: module, Args: args}, err
}
