package host

import (
	"slices"
	"strings"
)

// serviceList collects services by name.
type serviceList struct {
	*Call
	services map[string]*Service
}

func (realUnits) List(c *Call) map[string]*Service {
	l := &serviceList{Call: c, services: map[string]*Service{}}
	switch c.FirstOf("chkconfig", "rc-status", "service") {
	case "chkconfig":
		l.addChkconfig()
	case "rc-status":
		l.addOpenRC()
	case "service":
		l.addScripts()
	}
	if c.RunsSystemd() {
		l.addUnits()
		l.addUnitFiles()
	}
	return l.services
}

func runningOrStopped(running bool) string {
	if running {
		return "running"
	}
	return "stopped"
}

// table returns the words of each line that a program prints. A source that fails costs only its own services.
func (l *serviceList) table(argv ...string) [][]string {
	out, err := l.Must(Command{Argv: argv}.InEnglish().Asking())
	if err != nil && out.Stdout == "" && l.FS.Exists("/etc/init.d") {
		l.Warnf("Some services may be missing: %v", err)
	}
	var rows [][]string
	for line := range strings.Lines(out.Stdout) {
		if words := strings.Fields(line); len(words) > 0 {
			rows = append(rows, words)
		}
	}
	return rows
}

func (l *serviceList) add(service Service) { l.services[service.Name] = &service }

func (l *serviceList) addScripts() {
	for _, row := range l.table("service", "--status-all") {
		if len(row) == 4 && (row[1] == "+" || row[1] == "-") {
			l.add(Service{Name: row[3], State: runningOrStopped(row[1] == "+"), Source: "sysv"})
		}
	}
}

func (l *serviceList) addChkconfig() {
	for _, row := range l.table("chkconfig", "--list") {
		if len(row) <= 7 || !strings.HasPrefix(row[1], "0:") {
			continue
		}
		out, _ := l.Exec(Command{Argv: []string{"service", row[0], "status"}}.InEnglish().Asking())
		status := "disabled"
		if slices.Contains(row, "3:on") {
			status = "enabled"
		}
		l.add(Service{Name: row[0], State: runningOrStopped(out.RC == 0), Status: status, Source: "sysv"})
	}
}

func (l *serviceList) addOpenRC() {
	for _, row := range l.table("rc-status", "--servicelist", "--nocolor") {
		if len(row) < 3 || row[1] != "[" {
			continue
		}
		service := Service{Name: row[0], State: row[2], Source: "openrc"}
		links, _ := l.FS.Glob("/etc/runlevels/*/" + row[0])
		for _, link := range links {
			service.Runlevels = append(service.Runlevels, strings.Split(link, "/")[3])
		}
		l.add(service)
	}
}

func isBroken(state string) bool {
	return state == "not-found" || state == "masked" || state == "failed"
}

func (l *serviceList) addUnits() {
	for _, row := range l.table("systemctl", "list-units", "--no-pager", "--no-legend", "--type=service", "--all", "--plain") {
		if len(row) < 4 {
			continue
		}
		status := row[2]
		if isBroken(row[1]) {
			status = row[1]
		}
		l.add(Service{Name: row[0], State: runningOrStopped(row[3] == "running"), Status: status, Source: "systemd"})
	}
}

func (l *serviceList) addUnitFiles() {
	var unloaded []string
	for _, row := range l.table("systemctl", "list-unit-files", "--no-pager", "--no-legend", "--type=service", "--all") {
		switch known := l.services[row[0]]; {
		case len(row) < 2:
		case known == nil:
			l.add(Service{Name: row[0], State: "unknown", Status: row[1], Source: "systemd"})
			if !strings.HasSuffix(row[0], "@.service") {
				unloaded = append(unloaded, row[0])
			}
		case !isBroken(known.Status):
			known.Status = row[1]
		}
	}
	// One call answers in order, and stops at a unit that it cannot describe.
	for len(unloaded) > 0 {
		out, _ := l.Exec(Command{Argv: append([]string{"systemctl", "show", "--property=ActiveState", "--"}, unloaded...)}.InEnglish().Asking())
		states := strings.Fields(out.Stdout)
		for i, state := range states[:min(len(states), len(unloaded))] {
			l.services[unloaded[i]].State = strings.TrimPrefix(state, "ActiveState=")
		}
		unloaded = unloaded[min(len(states)+1, len(unloaded)):]
	}
}
