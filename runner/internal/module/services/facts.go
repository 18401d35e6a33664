package services

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type serviceFact struct {
	Name      string   `out:"name"`
	State     string   `out:"state"`
	Status    string   `out:"status,omitempty"`
	Runlevels []string `out:"runlevels,omitempty"`
	Source    string   `out:"source"`
}

// census collects services by name.
type census struct {
	*machine.Host
	services map[string]*serviceFact
}

func init() {
	machine.Define(modspec.Spec{
		Name: "service_facts", Summary: "Lists the services and their states in the fact `services`.",
		Traits: modspec.ReadsOnly | modspec.SetsFacts, Notes: "OpenRC and chkconfig were not tried on a real system.",
	}, serviceFacts)
}

func serviceFacts(h *machine.Host, _ *struct{}) (*module.Result, error) {
	c := &census{Host: h, services: map[string]*serviceFact{}}
	switch h.FirstOf("chkconfig", "rc-status", "service") {
	case "chkconfig":
		c.addChkconfig()
	case "rc-status":
		c.addOpenRC()
	case "service":
		c.addScripts()
	}
	if h.RunsSystemd() {
		c.addUnits()
		c.addUnitFiles()
	}
	if len(c.services) == 0 {
		return &module.Result{Skipped: true, Msg: "Failed to find any services. Listing them may need more privileges."}, nil
	}
	return &module.Result{Facts: value.NewMap("services", value.From(c.services))}, h.Ctx.Err()
}

// table returns the words of each line that a program prints. A source that fails costs only its own services.
func (c *census) table(argv ...string) [][]string {
	out, err := c.Run(argv...)
	if err != nil && out.Stdout == "" && c.FS.Exists("/etc/init.d") {
		c.Warnf("Some services may be missing: %v", err)
	}
	var rows [][]string
	for _, line := range machine.Lines(out.Stdout) {
		if words := strings.Fields(line); len(words) > 0 {
			rows = append(rows, words)
		}
	}
	return rows
}

func (c *census) add(fact serviceFact) { c.services[fact.Name] = &fact }

func (c *census) addScripts() {
	for _, row := range c.table("service", "--status-all") {
		if len(row) == 4 && (row[1] == "+" || row[1] == "-") {
			c.add(serviceFact{Name: row[3], State: either(row[1] == "+", "running", "stopped"), Source: "sysv"})
		}
	}
}

func (c *census) addChkconfig() {
	for _, row := range c.table("chkconfig", "--list") {
		if len(row) > 7 && strings.HasPrefix(row[1], "0:") {
			out, _ := c.Ask("service", row[0], "status")
			c.add(serviceFact{
				Name: row[0], State: either(out.RC == 0, "running", "stopped"),
				Status: either(slices.Contains(row, "3:on"), "enabled", "disabled"), Source: "sysv",
			})
		}
	}
}

func (c *census) addOpenRC() {
	for _, row := range c.table("rc-status", "--servicelist", "--nocolor") {
		if len(row) < 3 || row[1] != "[" {
			continue
		}
		fact := serviceFact{Name: row[0], State: row[2], Source: "openrc"}
		for _, link := range c.Glob("/etc/runlevels/*/" + row[0]) {
			fact.Runlevels = append(fact.Runlevels, strings.Split(link, "/")[3])
		}
		c.add(fact)
	}
}

func isBroken(state string) bool {
	return state == "not-found" || state == "masked" || state == "failed"
}

func (c *census) addUnits() {
	for _, row := range c.table("systemctl", "list-units", "--no-pager", "--no-legend", "--type=service", "--all", "--plain") {
		if len(row) >= 4 {
			c.add(serviceFact{
				Name: row[0], State: either(row[3] == "running", "running", "stopped"),
				Status: either(isBroken(row[1]), row[1], row[2]), Source: "systemd",
			})
		}
	}
}

func (c *census) addUnitFiles() {
	var unloaded []string
	for _, row := range c.table("systemctl", "list-unit-files", "--no-pager", "--no-legend", "--type=service", "--all") {
		switch known := c.services[row[0]]; {
		case len(row) < 2:
		case known == nil:
			c.add(serviceFact{Name: row[0], State: "unknown", Status: row[1], Source: "systemd"})
			if !strings.HasSuffix(row[0], "@.service") {
				unloaded = append(unloaded, row[0])
			}
		case !isBroken(known.Status):
			known.Status = row[1]
		}
	}
	// One call answers in order, and stops at a unit that it cannot describe.
	for len(unloaded) > 0 {
		out, _ := c.Ask(machine.Argv{"systemctl", "show", "--property=ActiveState", "--"}.With(unloaded...)...)
		states := strings.Fields(out.Stdout)
		for i, state := range states[:min(len(states), len(unloaded))] {
			c.services[unloaded[i]].State = strings.TrimPrefix(state, "ActiveState=")
		}
		unloaded = unloaded[min(len(states)+1, len(unloaded)):]
	}
}
