package host

import (
	"slices"
	"strconv"
	"strings"
)

// realUnits works through the call's files and programs.
type realUnits struct{}

func (realUnits) Act(c *Call, _ UnitAction, command Command) (Output, error) {
	return c.Must(command.InEnglish())
}

// askUnit names no paths for its question: the shadow of units knows which of them each answer depends on.
func askUnit(c *Call, unit Unit, verb string, options ...string) (Output, error) {
	return c.Exec(unit.Command(c, verb, options...).InEnglish().Asking())
}

func (realUnits) HasScript(c *Call, script Unit) bool { return c.FS.Exists(script.ScriptPath()) }

func (realUnits) Properties(c *Call, unit Unit) (UnitProperties, error) {
	out, err := askUnit(c, unit, "show")
	properties := UnitProperties{Values: parseProperties(out.Stdout)}
	if out.RC != 0 && strings.Contains(out.Stderr, "bus") {
		properties.BusError = &CommandError{Line: "systemctl show " + unit.Name, Output: out}
	}
	return properties, err
}

// parseProperties reads `systemctl show`. Only a command, which is in braces, can span lines.
func parseProperties(text string) map[string]string {
	properties := map[string]string{}
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		key, content, isProperty := strings.Cut(line, "=")
		switch {
		case open != "":
			key = open
			properties[key] += "\n" + line
		case isProperty:
			properties[key] = strings.TrimSpace(content)
		}
		open = ""
		content = properties[key]
		if strings.HasPrefix(key, "Exec") && strings.HasPrefix(content, "{") && !strings.HasSuffix(content, "}") {
			open = key
		}
	}
	return properties
}

func (realUnits) FileState(c *Call, unit Unit) (string, error) {
	out, err := askUnit(c, unit, "is-enabled")
	return strings.TrimSpace(out.Stdout), err
}

func (realUnits) IsEnabled(c *Call, unit Unit, level string) (bool, error) {
	switch unit.Manager {
	case SysV:
		return unit.HasLink(c, "S", level), nil
	case OpenRC:
		links, _ := c.FS.Glob("/etc/runlevels/" + level + "/" + unit.Name)
		return len(links) > 0, nil
	}
	out, err := askUnit(c, unit, "is-enabled", "--full")
	if err != nil {
		return false, err
	}
	state, links, _ := strings.Cut(strings.TrimSpace(out.Stdout), "\n")
	switch {
	case out.RC == 1 && state == "" && unit.Scope == "system":
		return unit.HasLink(c, "S", "?"), nil
	case out.RC != 0 || state == "enabled-runtime":
		return false, nil
	case state == "indirect" || state == "alias":
		// Such a unit has no state of its own: it is enabled if links are listed after the word.
		return links != "", nil
	}
	return true, nil
}

func (realUnits) ScriptStatus(c *Call, script Unit) (ScriptStatus, error) {
	if script.Pattern != "" {
		return ScriptStatus{Running: hasProcess(c, script.Pattern)}, nil
	}
	out, err := askUnit(c, script, "status")
	// Some scripts end with 0 whatever they find, so a one-line answer is believed over the status.
	answer := strings.ReplaceAll(strings.ToLower(out.Stdout), strings.ToLower(script.Name), "")
	denies := slices.ContainsFunc([]string{"stop", "not ", "dead", "inactive"}, func(word string) bool { return strings.Contains(answer, word) })
	return ScriptStatus{
		Running: err == nil && out.RC == 0 && (!denies || strings.Count(answer, "\n") > 1),
		Crashed: strings.Contains(out.Stdout+out.Stderr, "crashed"),
	}, err
}

func hasProcess(c *Call, pattern string) bool {
	own := "/proc/" + strconv.Itoa(c.Process.Getpid()) + "/cmdline"
	paths, _ := c.FS.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(paths, func(path string) bool {
		words, _ := c.FS.ReadFile(path) // the process may have ended
		line := strings.ReplaceAll(string(words), "\x00", " ")
		// An ad hoc command on this machine has the pattern among its arguments.
		return strings.Contains(line, pattern) && !strings.Contains(line, "pattern=") && path != own
	})
}
