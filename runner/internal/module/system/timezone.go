package system

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

const (
	zoneFolder = "/usr/share/zoneinfo/"
	localtime  = "/etc/localtime"
	unknown    = "n/a"
)

type timezoneParams struct {
	Name    string `arg:"name" doc:"The zone, such as Asia/Tokyo."`
	HWClock string `arg:"hwclock" alias:"rtc" choices:"local,UTC" doc:"The time that the hardware clock keeps."`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "timezone", Collection: "community.general", Summary: "Sets the system's time zone.",
		Notes: "`hwclock` was not tried on a real system.", Rules: modspec.Rules{OneOf: [][]string{{"hwclock", "name"}}},
		Traits: modspec.Probed,
	}, machine.InTurn("the time zone", timezone))
}

func timezone(h *machine.Host, p *timezoneParams) (*machine.Result, error) {
	if p.Name != "" && (!filepath.IsLocal(p.Name) || !h.FS.Exists(zoneFolder+p.Name) || h.FS.IsDir(zoneFolder+p.Name)) {
		return nil, fmt.Errorf("given timezone %q is not available in %s", p.Name, zoneFolder)
	}
	before, after := value.NewMap(), value.NewMap()
	result := &machine.Result{Change: &host.Diff{Before: before, After: after}}
	ensure := func(key, wanted, current string, set func(*machine.Host, string) error) error {
		if wanted == "" {
			return nil
		}
		before.Set(key, current)
		after.Set(key, wanted)
		if current == wanted {
			return nil
		}
		err := set(h, wanted)
		result.Changed = result.Changed || err == nil
		return err
	}
	if err := ensure("name", p.Name, currentZone(h, p.Name), setZone); err != nil {
		return result, err
	}
	return result, ensure("hwclock", p.HWClock, currentClock(h), setClock)
}

// hasTimedated is false too where systemd runs with no message bus.
func hasTimedated(h *machine.Host) bool {
	if !h.RunsSystemd() {
		return false
	}
	// Asking would start the service.
	if h.Previewing() {
		if !h.Check {
			h.Assume("sets the time through systemd")
		}
		return h.Has("timedatectl") && h.FS.Exists("/run/dbus/system_bus_socket")
	}
	_, err := h.Run("timedatectl")
	return err == nil
}

// zoneRecords are the places that repeat the zone's name on this system.
func zoneRecords(h *machine.Host) []setting {
	debian := setting{path: "/etc/timezone"}
	if h.Has("dpkg-reconfigure") {
		return []setting{debian} // even if it is empty or missing
	}
	all := []setting{debian, {"/etc/sysconfig/clock", "ZONE", true}, {"/etc/sysconfig/clock", "TIMEZONE", true}}
	return slices.DeleteFunc(all, func(s setting) bool { return s.get(h) == "" })
}

// currentZone returns wanted only if everything that names the zone agrees.
func currentZone(h *machine.Host, wanted string) string {
	if !h.RunsSystemd() {
		for _, record := range zoneRecords(h) {
			if name := record.get(h); name != wanted {
				return cmp.Or(name, unknown)
			}
		}
	}
	if link, err := h.FS.Readlink(localtime); err == nil {
		_, name, _ := strings.Cut(link, "zoneinfo/")
		return cmp.Or(name, unknown)
	}
	have, _ := h.Read(localtime)
	if want, _ := h.Read(zoneFolder + wanted); have == want || have == "" && wanted == "UTC" {
		return wanted
	}
	return unknown
}

func setZone(h *machine.Host, name string) error {
	if h.Check {
		return nil
	}
	if hasTimedated(h) {
		if err := h.Apply("timedatectl", "set-timezone", name); err != nil || !h.Previewing() {
			return err
		}
		return linkLocaltime(h, ".."+zoneFolder+name) // as systemd does
	}
	if err := linkLocaltime(h, zoneFolder+name); err != nil {
		return err
	}
	for _, record := range zoneRecords(h) {
		if err := record.set(h, name); err != nil {
			return err
		}
	}
	return nil
}

func linkLocaltime(h *machine.Host, target string) error {
	link := fsutil.TempName(localtime)
	if err := h.FS.Symlink(target, link); err != nil {
		return err
	}
	err := h.FS.Rename(link, localtime)
	if err != nil {
		_ = h.FS.Remove(link)
	}
	return err
}

func currentClock(h *machine.Host) string {
	if text, _ := h.Read("/etc/adjtime"); slices.Contains(machine.Lines(text), "LOCAL") {
		return "local"
	}
	return "UTC"
}

func setClock(h *machine.Host, keeps string) error {
	if err := runSetClock(h, keeps == "local"); err != nil || !foresees(h) {
		return err
	}
	// Either program writes the third line.
	return h.Rewrite("/etc/adjtime", func(text string) (string, error) {
		lines := machine.Lines(text)
		if len(lines) < 2 {
			lines = []string{"0.0 0 0", "0"}
		}
		return machine.Text(append(lines[:2], strings.ToUpper(keeps))), nil
	})
}

func runSetClock(h *machine.Host, isLocal bool) error {
	if hasTimedated(h) {
		return h.Apply("timedatectl", "set-local-rtc", fmt.Sprint(isLocal))
	}
	for _, path := range []string{"/etc/default/rcS", "/etc/sysconfig/clock"} {
		if record := (setting{path: path, variable: "UTC"}); record.get(h) != "" {
			if err := record.set(h, map[bool]string{true: "no", false: "yes"}[isLocal]); err != nil {
				return err
			}
		}
	}
	return h.Apply(machine.Argv{"hwclock", "--systohc"}.If(isLocal, "--localtime").If(!isLocal, "--utc")...)
}
