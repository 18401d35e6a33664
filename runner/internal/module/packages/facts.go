package packages

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type factsParams struct {
	Manager  []string `arg:"manager" default:"auto" doc:"The managers to ask, in order: auto, apk, apt, pacman, portage, or rpm (also as dnf, dnf5, yum, zypper)."`
	Strategy string   `arg:"strategy" default:"first" choices:"first,all" doc:"Stop at the first manager that has packages, or ask them all."`
}

// A lister returns a manager's packages, each with its own fields. It returns none where the manager is absent.
type lister func(*machine.Host) ([]*value.Map, error)

func listers() map[string]lister {
	return map[string]lister{"apk": listApk, "apt": listApt, "pacman": listPacman, "portage": listPortage, "rpm": listRPM}
}

func init() {
	machine.Define(modspec.Spec{
		Name: "package_facts", Summary: "Lists the installed packages in the fact `packages`.",
		Traits: modspec.ReadsOnly | modspec.SetsFacts, Notes: "apt, rpm and pacman were tested for real. apk and portage were not.",
	}, packageFacts)
}

func (p *factsParams) managers() (names []string, err error) {
	for _, name := range p.Manager {
		switch name = strings.ToLower(name); name {
		case "auto", "pkg", "pkg5", "pkgng", "pkg_info", "openbsd_pkg": // Linux has none of the BSDs' managers
		case "dnf", "dnf5", "yum", "zypper":
			names = append(names, "rpm")
		default:
			if names = append(names, name); listers()[name] == nil {
				return nil, fmt.Errorf("Unsupported package managers requested: %s", name)
			}
		}
	}
	if slices.Contains(p.Manager, "auto") {
		names = append(names, slices.Sorted(maps.Keys(listers()))...)
	}
	return names, nil
}

func packageFacts(h *machine.Host, p *factsParams) (*module.Result, error) {
	managers, err := p.managers()
	if err != nil {
		return nil, err
	}
	found := map[string][]*value.Map{}
	for i, manager := range managers {
		if slices.Contains(managers[:i], manager) || p.Strategy == "first" && len(found) > 0 {
			continue
		}
		list, err := listers()[manager](h)
		if err != nil {
			h.Warnf("Failed to retrieve packages with %s: Unable to list packages: %v", manager, err)
		} else if list == nil && slices.Contains(p.Manager, manager) {
			h.Warnf("Requested package manager %s was not usable by this module: it is not installed, or lists no package", manager)
		}
		for _, fields := range list {
			name := value.Str(fields.At("name"))
			fields.Set("source", manager)
			found[name] = append(found[name], fields)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("Could not detect a supported package manager from the following list: %s", strings.Join(p.Manager, ", "))
	}
	return &module.Result{Facts: value.NewMap("packages", value.From(found))}, nil
}

func listApt(h *machine.Host) (list []*value.Map, err error) {
	if !h.Has("apt-cache") {
		return nil, nil
	}
	status, err := readDpkgStatus(h)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(status.entries)), func(name string) bool { return !status.entries[name].isUnpacked() })
	origins, err := originsOf(h, names)
	if err != nil {
		h.Warnf("The packages' origins are unknown: %v", err)
	}
	for _, name := range names {
		e := status.entries[name]
		list = append(list, value.NewMap("name", name, "version", e.version, "arch", e.arch, "category", e.section, "origin", origins[name]))
	}
	return list, nil
}

// originsOf asks its two questions at once, as each may have to read every package list.
func originsOf(h *machine.Host, names []string) (map[string]string, error) {
	var offers map[string]*offer
	done := make(chan error)
	go func() {
		var err error
		offers, err = askPolicy(h, "", names)
		done <- err
	}()
	byList, err := askOrigins(h)
	err = cmp.Or(<-done, err)
	origins := map[string]string{}
	for name, offered := range offers {
		origins[name] = byList[offered.installedFrom]
	}
	return origins, err
}

// linesOf runs a program, if the host has it.
func linesOf(h *machine.Host, argv ...string) ([]string, error) {
	if !h.Has(argv[0]) {
		return nil, nil
	}
	out, err := h.Run(argv...)
	return machine.Lines(out.Stdout), err
}

func listRPM(h *machine.Host) (list []*value.Map, err error) {
	lines, err := linesOf(h, "rpm", "-qa", "--qf", `%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\n`)
	for _, line := range lines {
		if f := strings.Fields(strings.ReplaceAll(line, "(none)", "None")); len(f) == 5 {
			list = append(list, value.NewMap("name", f[0], "version", f[1], "release", f[2], "epoch", f[3], "arch", f[4]))
		}
	}
	return list, err
}

func listApk(h *machine.Host) (list []*value.Map, err error) {
	lines, err := linesOf(h, "apk", "info", "-v")
	for _, line := range lines {
		if parts := strings.Split(line, "-"); len(parts) >= 3 {
			last := len(parts) - 1
			list = append(list, value.NewMap("name", strings.Join(parts[:last-1], "-"), "version", parts[last-1], "release", parts[last]))
		}
	}
	return list, err
}

func listPortage(h *machine.Host) (list []*value.Map, err error) {
	lines, err := linesOf(h, "qlist", "-I", "--format", "%{CATEGORY} %{PN} %{PV} %{PR} %{SLOT}")
	for _, line := range lines {
		if f := strings.Fields(line); len(f) == 5 {
			list = append(list, value.NewMap("category", f[0], "name", f[1], "version", f[2], "ebuild_revision", f[3], "slots", f[4]))
		}
	}
	return list, err
}

// listPacman reads pacman's database, because `pacman -Qi` is laid out for people.
func listPacman(h *machine.Host) (list []*value.Map, err error) {
	if !h.Has("pacman") {
		return nil, nil
	}
	database, err := h.Run("pacman-conf", "DBPath")
	if err != nil {
		return nil, err
	}
	files, err := h.FS.Glob(filepath.Join(strings.TrimSpace(database.Stdout), "local/*/desc"))
	for _, file := range files {
		text, err := h.FS.ReadFile(file)
		if err != nil {
			return nil, err
		}
		fields := map[string]string{}
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			name, content, _ := strings.Cut(paragraph, "\n")
			fields[name] = content
		}
		var provides any
		if names := strings.Fields(fields["%PROVIDES%"]); len(names) > 0 {
			for i := range names {
				names[i], _, _ = strings.Cut(names[i], "=")
			}
			provides = value.Strings(names)
		}
		list = append(list, value.NewMap("name", fields["%NAME%"], "version", fields["%VERSION%"], "arch", fields["%ARCH%"], "provides", provides))
	}
	return list, err
}
