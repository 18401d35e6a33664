package system

import (
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

// kernelValue reads a file under /proc/sys, or what a preview would have written to it.
func kernelValue(h *machine.Host, path string) (string, error) {
	content, found := h.Kept(path)
	if found {
		return content, nil
	}
	return h.Read(path)
}

// foresee keeps the values that `sysctl -w SETTING` or `sysctl -p FILE` would give the kernel, and returns how it would end.
func (p *sysctlParams) foresee(h *machine.Host, option, settings string) (host.Output, error) {
	if option == "-p" {
		var err error
		settings, err = h.Read(settings)
		if err != nil {
			return host.Output{}, err
		}
	}
	var out host.Output
	for line := range strings.Lines(settings) {
		name, wanted, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		if !isSetting || name == "" || name[0] == '#' || name[0] == ';' {
			continue
		}
		key := sysctlKey(strings.TrimSpace(name))
		if !foreseeSetting(h, key, strings.TrimSpace(wanted)) && !p.IgnoreErrors && !key.isOptional() {
			out.RC = 1
			out.Stderr += "sysctl: cannot stat /proc/sys" + key.path() + ": No such file or directory\n"
			h.Varies("msg")
		}
	}
	return out, nil
}

// foreseeSetting reports whether the kernel has the parameter, or may have it from a module that an earlier task loads.
func foreseeSetting(h *machine.Host, key sysctlKey, wanted string) bool {
	paths := kernelPaths(h, key)
	_, mayHaveMore := h.Kept(moduleLoadedKey)
	if len(paths) == 0 && mayHaveMore {
		paths = []string{"/proc/sys" + key.path()}
	}
	for _, path := range paths {
		current, _ := kernelValue(h, path)
		if sameSysctlValue(current, wanted) {
			continue
		}
		h.Forecast.Keep(path, wanted)
		name := strings.ReplaceAll(strings.TrimPrefix(path, "/proc/sys/"), "/", ".")
		h.Foresee(wire.Change{
			Change: event.Change{Action: event.Modify, Kind: "kernel parameter", Name: name, Detail: wanted},
			Before: digest(current), After: digest(wanted),
		})
	}
	return len(paths) > 0
}

// kernelPaths lists a parameter's files: several for a name with a wildcard, and none if the kernel lacks it.
func kernelPaths(h *machine.Host, key sysctlKey) []string {
	pattern := "/proc/sys" + key.path()
	if _, found := h.Kept(pattern); found {
		return []string{pattern}
	}
	return h.Glob(pattern)
}
