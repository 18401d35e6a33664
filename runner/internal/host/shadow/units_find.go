package shadow

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
)

// unit is a unit or a script as the shadow has it.
type unit struct {
	host.Unit
	view *view
	call *host.Call
	// name has its suffix. folders are where its files are looked for, the one that `systemctl enable` writes to first.
	name    string
	folders []string
	// path is the first file of that name, or of its template's. It is empty if there is none.
	path string
	// changed says that the shadow differs in a file that systemd reads for the unit.
	changed bool
	note    unitNote
}

func unitFolders(c *host.Call, scope string) []string {
	kind := "user"
	if scope == "system" {
		kind = "system"
	}
	var folders []string
	if scope == "user" {
		folders = []string{
			cmp.Or(c.Getenv("XDG_CONFIG_HOME"), c.ExpandUser("~/.config")) + "/systemd/user",
			cmp.Or(c.Getenv("XDG_DATA_HOME"), c.ExpandUser("~/.local/share")) + "/systemd/user",
		}
	}
	for _, root := range []string{"/etc", "/run", "/usr/local/lib", "/lib", "/usr/lib"} {
		folders = append(folders, root+"/systemd/"+kind)
	}
	return folders
}

// scriptFolders hold the init scripts, and the links that start them.
func scriptFolders() []string {
	folders := []string{"/etc/init.d", "/etc/rc.d", "/etc/runlevels"}
	for _, level := range "S0123456" {
		folders = append(folders, "/etc/rc"+string(level)+".d")
	}
	return folders
}

func withSuffix(name string) string {
	kinds := strings.Fields(".service .socket .timer .target .path .mount .automount .swap .slice .scope .device")
	if slices.Contains(kinds, filepath.Ext(name)) {
		return name
	}
	return name + ".service"
}

func (u units) find(c *host.Call, target host.Unit) *unit {
	scope := cmp.Or(target.Scope, "system")
	t := &unit{Unit: target, view: u.view, call: c, name: withSuffix(filepath.Base(target.Name)), folders: unitFolders(c, scope)}
	t.note = unitNote{Owner: scope, Name: t.name}
	if scope == "user" {
		t.note.Owner = strconv.Itoa(c.Process.Geteuid())
	}
	if t.Manager == host.Systemd {
		t.path = t.locate()
		t.note.Name = t.ownName()
		t.changed = t.hasChanged()
	}
	notes := u.unitNotes()
	if at := slices.IndexFunc(notes, t.note.isAbout); at >= 0 {
		t.note = notes[at]
	}
	return t
}

// template is the name of an instance's file, and any other unit's own.
func (t *unit) template() string {
	prefix, _, isInstance := strings.Cut(t.name, "@")
	if isInstance {
		return prefix + "@" + filepath.Ext(t.name)
	}
	return t.name
}

func (t *unit) locate() string {
	for _, name := range slices.Compact([]string{t.name, t.template()}) {
		for _, folder := range t.folders {
			if _, err := t.call.FS.Lstat(folder + "/" + name); err == nil {
				return folder + "/" + name
			}
		}
	}
	return ""
}

// ownName is the unit that an alias stands for.
func (t *unit) ownName() string {
	if t.path == "" || t.template() != t.name {
		return t.name
	}
	name := filepath.Base(t.call.FS.RealPath(t.path))
	if filepath.Ext(name) != filepath.Ext(t.name) {
		return t.name
	}
	return name
}

// dropInFolders hold the files that add to the unit: its own, its template's, those for each prefix of its name, and those for its kind.
func (t *unit) dropInFolders() []string {
	kind := filepath.Ext(t.name)
	names := []string{kind[1:]}
	for at, letter := range t.name {
		if letter == '-' {
			names = append(names, t.name[:at+1]+kind)
		}
	}
	var folders []string
	for _, name := range slices.Compact(append(names, t.template(), t.name, t.note.Name)) {
		for _, folder := range t.folders {
			folders = append(folders, folder+"/"+name+".d")
		}
	}
	return folders
}

func (t *unit) hasChanged() bool {
	paths := t.dropInFolders()
	if t.path != "" {
		paths = append(paths, t.call.FS.RealPath(t.path))
	}
	if t.isFromFstab() {
		paths = append(paths, "/etc/fstab")
	}
	for _, folder := range t.folders {
		paths = append(paths, folder+"/"+t.name, folder+"/"+t.template())
	}
	if t.Scope == "system" {
		paths = append(paths, t.scriptPath())
	}
	if t.view.ChangedUnder(slices.Concat(t.folders, scriptFolders())...) != "" {
		paths = slices.Concat(paths, t.links(t.call.FS), t.links(t.view.real.FS), t.scriptLinks(t.call.FS), t.scriptLinks(t.view.real.FS))
	}
	return t.view.ChangedUnder(paths...) != ""
}

// links lists what enables the unit: its entries among those that other units want, and its aliases.
func (t *unit) links(fsys host.FS) (links []string) {
	for _, folder := range t.folders {
		if strings.Contains(folder, "/lib/") {
			continue
		}
		entries, _ := fsys.ReadDir(folder)
		for _, entry := range entries {
			path := folder + "/" + entry.Name()
			if slices.Contains([]string{".wants", ".requires", ".upholds"}, filepath.Ext(path)) {
				path += "/" + t.name
			} else if entry.Name() == t.name || entry.Type().IsRegular() {
				continue
			}
			target, err := fsys.Readlink(path)
			if err == nil && (filepath.Base(path) == t.name || filepath.Base(target) == t.name) {
				links = append(links, path)
			}
		}
	}
	return links
}

func (t *unit) scriptLinks(fsys host.FS) []string {
	links, _ := fsys.Glob("/etc/rc?.d/[SK]??" + strings.TrimSuffix(t.name, ".service"))
	return links
}

func (t *unit) isFromFstab() bool {
	return slices.Contains([]string{".mount", ".automount", ".swap"}, filepath.Ext(t.name))
}

// scriptPath is the unit's own script, or the one that systemd would make it from.
func (t *unit) scriptPath() string {
	if t.Manager != host.Systemd {
		return t.ScriptPath()
	}
	return "/etc/init.d/" + strings.TrimSuffix(t.name, ".service")
}

func (t *unit) hasScript() bool {
	return cmp.Or(t.Scope, "system") == "system" && t.call.FS.Exists(t.scriptPath())
}

func (t *unit) mayComeFromPackage() bool {
	return t.path == "" && !t.hasScript() && t.view.PackagesChanged()
}

// lack is for a question about a unit that a package would bring, and may start or enable. The module goes on, so that what it does is noted.
func (t *unit) lack() {
	certainty := event.Unknown
	if t.Wanted == "restarted" || t.Wanted == "reloaded" {
		certainty = event.Assumed
	}
	step, _ := t.view.lastTransaction() // without it, the blame stays with this step
	t.view.mu.Lock()
	defer t.view.mu.Unlock()
	t.view.doubt(certainty, step, "changes packages, which may bring the service "+t.Name)
}
