package shadow

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
)

// unitFile has the values of each setting, under a key such as Install.WantedBy.
type unitFile struct {
	settings map[string][]string
	// odd marks a file that cannot be read, or that has a line which systemd may take otherwise.
	odd bool
}

// read takes in the unit's file, and then its drop-ins.
func (t *unit) read() unitFile {
	dropIns := map[string]string{}
	file := unitFile{settings: map[string][]string{}}
	for _, folder := range t.dropInFolders() {
		paths, _ := t.call.FS.Glob(folder + "/*.conf")
		for _, path := range paths {
			file.odd = file.odd || dropIns[filepath.Base(path)] != ""
			dropIns[filepath.Base(path)] = path
		}
	}
	paths := []string{t.path}
	for _, name := range slices.Sorted(maps.Keys(dropIns)) {
		paths = append(paths, dropIns[name])
	}
	for _, path := range paths {
		text, err := t.call.FS.ReadFile(path)
		// Not every version of systemd reads this section in a drop-in.
		file.odd = file.odd || err != nil || path != t.path && strings.Contains(string(text), "[Install]")
		file.add(string(text))
	}
	return file
}

func (f *unitFile) add(text string) {
	section := ""
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = strings.TrimSpace(line)
		name, content, isSetting := strings.Cut(line, "=")
		key := section + "." + strings.TrimSpace(name)
		switch {
		case line == "":
		case line[0] == '#' || line[0] == ';':
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			section = line[1 : len(line)-1]
		case !isSetting || section == "" || line[0] == '[':
			f.odd = true
		case content == "":
			delete(f.settings, key)
		default:
			f.settings[key] = append(f.settings[key], strings.TrimSpace(content))
		}
	}
}

func (f *unitFile) words(key string) []string {
	return strings.Fields(strings.Join(f.settings[key], " "))
}

func (f *unitFile) last(key string) string {
	values := f.settings[key]
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

func (f *unitFile) hasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return len(f.settings[key]) > 0 })
}

// plainlyLoads reports whether the unit has none of the faults for which systemd refuses one. Most bad settings only cost a warning.
func (t *unit) plainlyLoads() bool {
	file := t.read()
	if file.odd || file.hasAny("Unit.OnFailureJobMode", "Unit.OnSuccessJobMode") {
		return false
	}
	for key, values := range file.settings {
		if !strings.HasPrefix(key, "Unit.") && slices.ContainsFunc(values, func(text string) bool { return !isPlainSetting(key, text) }) {
			return false
		}
	}
	switch filepath.Ext(t.name) {
	case ".service":
		return file.isPlainService()
	case ".timer":
		named := strings.Fields("minutely hourly daily weekly monthly yearly")
		return slices.Contains(named, file.last("Timer.OnCalendar")) ||
			isPlainSpan(file.last("Timer.OnBootSec")) || isPlainSpan(file.last("Timer.OnUnitActiveSec"))
	case ".target":
		return true
	}
	return false
}

func isPlainSpan(text string) bool {
	unit := strings.TrimLeft(text, "0123456789")
	return unit != text && slices.Contains([]string{"", "s", "m", "min", "h", "d"}, unit)
}

func (f *unitFile) isPlainService() bool {
	starts := len(f.settings["Service.ExecStart"])
	switch f.last("Service.Type") {
	case "oneshot":
		return starts > 0 && !f.hasAny("Service.Restart", "Service.RestartForceExitStatus", "Service.ExitType")
	case "dbus":
		return starts == 1 && f.hasAny("Service.BusName")
	}
	return starts == 1
}

// isPlainSetting judges the settings in which a bad value is fatal.
func isPlainSetting(key, text string) bool {
	_, name, _ := strings.Cut(key, ".")
	if strings.Contains(text, "%") {
		return strings.HasPrefix(name, "Environment")
	}
	switch name {
	case "ExecStart", "ExecStartPre", "ExecStartPost", "ExecStop", "ExecStopPost", "ExecReload", "ExecCondition":
		words, err := shell.Split(text)
		if err != nil || len(words) == 0 || slices.Contains(words, ";") {
			return false
		}
		return isPlainPath(strings.TrimPrefix(strings.TrimPrefix(words[0], "-"), "+"))
	case "WorkingDirectory", "PIDFile":
		return isPlainPath(strings.TrimPrefix(text, "-"))
	case "User", "Group":
		return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" && text[0] != '-'
	case "DynamicUser", "RootDirectory", "RootImage", "PAMName", "SupplementaryGroups", "SELinuxContext", "AppArmorProfile", "SmackProcessLabel":
		return false
	case "StandardInput", "StandardOutput", "StandardError":
		_, path, isFile := strings.Cut(text, ":")
		return !isFile || isPlainPath(path)
	}
	return true
}

func isPlainPath(path string) bool {
	return len(path) > 1 && path[0] == '/' && filepath.Clean(path) == path && !strings.ContainsAny(path, `"'\`)
}

func (t *unit) isMasked() bool {
	if t.path == "" {
		return false
	}
	info, err := t.call.FS.Stat(t.path)
	return err == nil && info.Size() == 0 // an empty file, or a link to /dev/null
}

// fileState is what `systemctl is-enabled` would say, but that every unit which counts as enabled is enabled or static.
func (t *unit) fileState() string {
	switch {
	case t.isMasked() && strings.HasPrefix(t.path, "/run/"):
		return "masked-runtime"
	case t.isMasked():
		return "masked"
	case t.path == "" && t.hasScript():
		t.view.Assume("needs systemd to make a unit of the script " + t.scriptPath())
		return enabledOrDisabled(t.HasLink(t.call, "S", "?"))
	case t.path == "":
		return ""
	}
	file, links := t.read(), t.links(t.call.FS)
	if !t.hasPlainInstall(file) || slices.ContainsFunc(links, func(link string) bool { return !t.isPlainLink(file, link) }) {
		t.view.Assume("works out from changed files whether the unit " + t.name + " is enabled")
	}
	if len(links) == 0 && !file.hasAny("Install.WantedBy", "Install.RequiredBy", "Install.Alias") {
		return "static"
	}
	return enabledOrDisabled(len(links) > 0)
}

func enabledOrDisabled(enabled bool) string {
	if enabled {
		return "enabled"
	}
	return "disabled"
}

// hasPlainInstall reports whether the unit is an ordinary file of the system's, whose [Install] section only names other units.
func (t *unit) hasPlainInstall(file unitFile) bool {
	info, err := t.call.FS.Lstat(t.path)
	if err != nil || !info.Mode().IsRegular() || file.odd || t.Scope != "system" || t.template() != t.name {
		return false
	}
	if file.hasAny("Install.Also", "Install.UpheldBy", "Install.DefaultInstance") {
		return false
	}
	aliases := file.words("Install.Alias")
	for _, name := range slices.Concat(file.words("Install.WantedBy"), file.words("Install.RequiredBy"), aliases) {
		if withSuffix(name) != name || name[0] == '.' || strings.ContainsAny(name, `%@/"'\,`) {
			return false
		}
	}
	return !slices.ContainsFunc(aliases, func(name string) bool { return name == t.name || filepath.Ext(name) != filepath.Ext(t.name) })
}

// isPlainLink reports whether a link is one that enabling the unit makes.
func (t *unit) isPlainLink(file unitFile, link string) bool {
	return slices.Contains(t.installLinks(file), link) && t.call.FS.RealPath(link) == t.call.FS.RealPath(t.path)
}

// installLinks lists the links that the [Install] section asks for.
func (t *unit) installLinks(file unitFile) (links []string) {
	for _, name := range file.words("Install.Alias") {
		links = append(links, t.folders[0]+"/"+name)
	}
	for _, name := range file.words("Install.WantedBy") {
		links = append(links, t.folders[0]+"/"+name+".wants/"+t.name)
	}
	for _, name := range file.words("Install.RequiredBy") {
		links = append(links, t.folders[0]+"/"+name+".requires/"+t.name)
	}
	return links
}
