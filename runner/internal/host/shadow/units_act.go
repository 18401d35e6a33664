package shadow

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// errNotFollowed says that the shadow's files may not be as systemctl would leave them.
var errNotFollowed = errors.New("the unit is not a plain one")

func (u units) Act(c *host.Call, action host.UnitAction, command host.Command) (host.Output, error) {
	if action.Unit.Scope == "user" && u.Impersonates() {
		return host.Output{RC: -1}, u.GiveUp("needs the systemd of a user whom an earlier task makes")
	}
	switch action.Verb {
	case "zap", "defaults":
		return host.Output{}, nil
	case "daemon-reload", "daemon-reexec":
		if !c.RunsSystemd() {
			return host.Output{RC: -1}, u.GiveUp("reloads systemd, which is not running")
		}
		u.Assume("has systemd read its unit files again")
		return host.Output{}, nil
	}
	t := u.find(c, action.Unit)
	if t.isMasked() && t.note.Masking == "" && slices.Contains([]string{"start", "enable"}, action.Verb) {
		return t.refuseMasked(command)
	}
	name := t.Name
	if t.Manager == host.Systemd {
		name = t.name
	}
	u.Foresee(wire.Change{Change: event.Change{Action: event.Modify, Kind: "unit", Name: name, Detail: action.Verb}, After: action.Verb})
	switch action.Verb {
	case "start", "restart", "reload":
		t.note.Activity = "active"
	case "stop":
		t.note.Activity = "inactive"
	case "mask", "unmask":
		if t.follow(action.Verb) == nil && t.note.Masking == "" {
			t.note.MaskLoaded = action.Verb == "mask"
			return host.Output{}, t.saveNote()
		}
		t.note.Masking = action.Verb
	default:
		if t.follow(action.Verb) == nil && len(t.note.Boot) == 0 {
			return host.Output{}, nil
		}
		t.note.Boot = append(t.note.Boot, bootStep{Enabled: action.Verb == "enable", Levels: action.Levels})
	}
	u.Assume(action.Verb + "s the unit " + name)
	return host.Output{}, t.saveNote()
}

func (t *unit) refuseMasked(command host.Command) (host.Output, error) {
	if t.changed && !t.note.MaskLoaded {
		t.view.Assume("needs systemd to see that the unit " + t.name + " is masked")
	}
	t.view.Varies("msg")
	out := host.Output{RC: 1, Stderr: "Unit " + t.name + " is masked."}
	return out, &host.CommandError{Line: shell.Join(command.Argv), Output: out}
}

// follow does to the shadow's links what systemctl would. With no error, that is all that the verb does.
func (t *unit) follow(verb string) error {
	if t.Manager != host.Systemd || strings.ContainsAny(t.Name, "/ ") {
		return errNotFollowed
	}
	steps := map[string]func() error{"enable": t.enable, "disable": t.disable, "mask": t.mask, "unmask": t.unmask}
	err := t.view.files.Quietly(steps[verb])
	// Any user but root needs polkit's leave.
	if err == nil && (t.Scope != "system" || t.call.Process.Geteuid() != 0 || slices.Contains(t.Arguments, "--force")) {
		return errNotFollowed
	}
	return err
}

func (t *unit) mask() error {
	if err := t.call.FS.MkdirAll(t.folders[0], 0o755); err != nil {
		return err
	}
	return t.call.FS.Symlink("/dev/null", t.folders[0]+"/"+t.name)
}

func (t *unit) unmask() error {
	// The links that lead to the mask go with it.
	leadsToMask := func(link string) bool {
		target, _ := t.call.FS.Readlink(link)
		return target == t.path || !filepath.IsAbs(target)
	}
	if t.path != t.folders[0]+"/"+t.name || slices.ContainsFunc(t.links(t.call.FS), leadsToMask) {
		return errNotFollowed
	}
	return t.call.FS.Remove(t.path)
}

func (t *unit) enable() error {
	if t.path == "" || t.ownName() != t.name {
		return errNotFollowed
	}
	file := t.read()
	target, isSure := t.linkTarget()
	for _, link := range t.installLinks(file) {
		if strings.Contains(link, "%") {
			continue
		}
		if err := t.call.FS.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		if err := t.call.FS.Symlink(target, link); err != nil {
			return err
		}
	}
	// A script of the same name has its runlevels brought into line too.
	if !isSure || !t.hasPlainInstall(file) || t.hasScript() {
		return errNotFollowed
	}
	return nil
}

// linkTarget is the unit's path as systemd spells it. Where /lib leads to /usr/lib, that depends on how systemd was built.
func (t *unit) linkTarget() (path string, isSure bool) {
	if !strings.HasPrefix(t.path, "/lib/") {
		return t.path, true
	}
	command := host.Command{Argv: []string{"systemctl", "show", "--property=UnitPath"}}
	out, err := t.call.Must(command.Asking())
	if err != nil {
		return t.path, false
	}
	if slices.Contains(strings.Fields(out.Stdout), "/lib/systemd/system") {
		return t.path, true
	}
	return "/usr" + t.path, t.call.FS.Exists("/usr" + t.path)
}

func (t *unit) disable() error {
	if t.path == "" || t.ownName() != t.name {
		return errNotFollowed
	}
	file, links := t.read(), t.links(t.call.FS)
	isPlain := t.hasPlainInstall(file) && !t.hasScript()
	for _, link := range links {
		isPlain = isPlain && t.isPlainLink(file, link)
		if !strings.HasPrefix(link, t.folders[0]+"/") {
			continue
		}
		if err := t.call.FS.Remove(link); err != nil {
			return err
		}
		if folder := filepath.Dir(link); folder != t.folders[0] {
			_ = t.call.FS.Rmdir(folder) // systemd removes one that is left empty
		}
	}
	if !isPlain {
		return errNotFollowed
	}
	return nil
}
