package shadow

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
)

// units answers as the real manager does, and corrects that by the shadow's files and by what earlier tasks would have done.
type units struct{ *view }

func newUnits(v *view) host.Units { return units{v} }

func (u units) Properties(c *host.Call, target host.Unit) (host.UnitProperties, error) {
	if target.Scope == "user" && u.Impersonates() {
		return host.UnitProperties{}, u.GiveUp("needs the systemd of a user whom an earlier task makes")
	}
	properties, err := u.real.Units.Properties(c, target)
	if err != nil {
		return properties, err
	}
	t := u.find(c, target)
	if t.changed || t.note.exists() {
		u.Varies("status")
	} else {
		u.varyLiveProperties(properties.Values)
	}
	if properties.Values["LoadState"] != "" {
		t.correct(properties.Values)
	}
	return properties, nil
}

// varyLiveProperties names the properties that move while a unit runs, and the lists that systemd gives in any order.
func (u units) varyLiveProperties(values map[string]string) {
	marks := strings.Fields(`Timestamp PID Current Usage Bytes Packets Operations Available Peak Elapse Trigger InvocationID Exec Status
		NRestarts NAccepted NConnections NRefused Job Reload After Before Want Requi Conflict Names Bound Binds Consists PartOf ControlGroupId`)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(name, mark) }) {
			u.Varies("status." + name)
		}
	}
}

// correct turns the real manager's properties into those that it would give.
func (t *unit) correct(values map[string]string) {
	if t.changed {
		delete(values, "LoadError")
		values["LoadState"] = t.loadState(values["LoadState"])
	}
	if t.note.Masking != "" {
		delete(values, "LoadError")
		values["LoadState"] = map[string]string{"mask": "masked", "unmask": "loaded"}[t.note.Masking]
	}
	if values["LoadState"] == "not-found" && t.mayComeFromPackage() {
		delete(values, "LoadError")
		values["LoadState"] = "loaded"
		t.view.Varies("status")
		if t.Wanted != "" && t.note.Activity == "" {
			t.lack()
		}
	}
	if t.note.Activity != "" {
		values["ActiveState"] = t.note.Activity
	}
}

// loadState is for a unit whose files the shadow has changed.
func (t *unit) loadState(current string) string {
	switch {
	case t.isMasked():
		return "masked"
	case t.path == "" && t.hasScript():
		t.view.Assume("needs systemd to make a unit of the script " + t.scriptPath())
		return "loaded"
	case t.path == "":
		// The manager keeps a unit that is in use until it is reloaded, and makes some of its own from fstab.
		if current != "not-found" || t.isFromFstab() {
			t.view.Assume("needs the unit " + t.name + ", which has no file that the preview can see")
		}
		return "not-found"
	case current != "loaded" && current != "not-found" && current != "masked", !t.plainlyLoads():
		t.view.Assume("needs systemd to accept the changed unit " + t.name)
	}
	return "loaded"
}

func (u units) FileState(c *host.Call, target host.Unit) (string, error) {
	t := u.find(c, target)
	if t.note.Masking != "" {
		return map[string]string{"mask": "masked", "unmask": "disabled"}[t.note.Masking], nil
	}
	if t.changed {
		return t.fileState(), nil
	}
	return u.real.Units.FileState(c, target)
}

func (u units) IsEnabled(c *host.Call, target host.Unit, level string) (bool, error) {
	t := u.find(c, target)
	enabled, noted := t.note.isEnabled(level)
	switch {
	case t.note.Masking == "mask":
		return false, nil
	case noted:
		return enabled, nil
	case t.mayComeFromPackage():
		t.lack()
		return false, nil
	case t.Manager == host.Systemd && t.changed:
		return slices.Contains([]string{"enabled", "static"}, t.fileState()), nil
	}
	return u.real.Units.IsEnabled(c, target, level)
}

func (u units) HasScript(c *host.Call, script host.Unit) bool {
	return u.real.Units.HasScript(c, script) || u.PackagesChanged()
}

func (u units) ScriptStatus(c *host.Call, script host.Unit) (host.ScriptStatus, error) {
	t := u.find(c, script)
	switch {
	case t.note.Activity != "":
		return host.ScriptStatus{Running: t.note.Activity == "active"}, nil
	case t.mayComeFromPackage():
		t.lack()
		return host.ScriptStatus{}, nil
	case script.Pattern != "":
		return u.real.Units.ScriptStatus(c, script)
	case !u.real.FS.Exists(script.ScriptPath()):
		u.Assume("takes the service of the new script " + script.ScriptPath() + " to be stopped")
		return host.ScriptStatus{}, nil
	}
	if changed := u.ChangedUnder(t.scriptInputs()...); changed != "" {
		u.Assume("asks " + script.ScriptPath() + ", which does not see the change to " + changed)
	}
	return u.real.Units.ScriptStatus(c, script)
}

// scriptInputs lists what a script's status may depend on: the usual places, and every path that it names.
func (t *unit) scriptInputs() []string {
	name := filepath.Base(t.Name)
	paths := []string{t.ScriptPath(), "/etc/default/" + name, "/etc/sysconfig/" + name, "/etc/conf.d/" + name, "/run/" + name, "/run/" + name + ".pid"}
	text, _ := t.call.FS.ReadFile(t.ScriptPath())
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(strings.TrimPrefix(line, "export "), "PATH=") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\"'`=;:<>()|&", r) }) {
			word = strings.TrimPrefix(word, "-") // as in ${NAME:-/path}
			if open := strings.IndexAny(word, "$*?"); open >= 0 {
				word = filepath.Dir(word[:open])
			}
			word = strings.TrimRight(word, "}/")
			if strings.HasPrefix(word, "/") {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

func (u units) List(c *host.Call) map[string]*host.Service {
	services := u.real.Units.List(c)
	if changed := u.ChangedUnder(slices.Concat(unitFolders(c, "system"), scriptFolders())...); changed != "" {
		u.Assume("lists the services, whose manager does not see the change to " + changed)
		u.listFiles(c, services)
	}
	for _, note := range u.unitNotes() {
		for _, name := range []string{note.Name, strings.TrimSuffix(note.Name, ".service")} {
			if note.Owner == "system" && services[name] != nil {
				note.correct(services[name])
			}
		}
	}
	return services
}

// listFiles adds the services that only the shadow has a file for, and corrects those whose files it has changed.
func (u units) listFiles(c *host.Call, services map[string]*host.Service) {
	scripts, _ := c.FS.Glob("/etc/init.d/*")
	for _, path := range scripts {
		name := filepath.Base(path)
		if !u.real.FS.Exists(path) && c.FS.IsProgram(path) {
			services[name] = &host.Service{Name: name, State: "stopped", Source: "sysv"}
		}
	}
	if !c.RunsSystemd() {
		return
	}
	for _, folder := range unitFolders(c, "system") {
		paths, _ := c.FS.Glob(folder + "/*.service")
		for _, path := range paths {
			name := filepath.Base(path)
			t := u.find(c, host.Unit{Name: name, Scope: "system"})
			if !t.changed {
				continue
			}
			if services[name] == nil {
				services[name] = &host.Service{Name: name, State: "inactive", Source: "systemd"}
			}
			services[name].Status = t.fileState()
		}
	}
}
