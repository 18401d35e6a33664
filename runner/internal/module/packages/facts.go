package packages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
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
	return map[string]lister{
		"apk":     listerOf("apk", host.Apk, apkFact),
		"apt":     listApt,
		"pacman":  listerOf("pacman", host.Pacman, pacmanFact),
		"portage": listerOf("qlist", host.Portage, portageFact),
		"rpm":     listerOf("rpm", host.RPM, rpmFact),
	}
}

func init() {
	machine.Define(modspec.Spec{
		Name: "package_facts", Summary: "Lists the installed packages in the fact `packages`.",
		Traits: modspec.ReadsOnly | modspec.SetsFacts, Notes: "apt, rpm and pacman were tested for real. apk and portage were not.",
	}, packageFacts)
}

func (p *factsParams) managers() (names []string, err error) {
	for _, name := range p.Manager {
		name = strings.ToLower(name)
		switch name {
		case "auto", "pkg", "pkg5", "pkgng", "pkg_info", "openbsd_pkg": // Linux has none of the BSDs' managers
		case "dnf", "dnf5", "yum", "zypper":
			names = append(names, "rpm")
		default:
			if listers()[name] == nil {
				return nil, fmt.Errorf("Unsupported package managers requested: %s", name)
			}
			names = append(names, name)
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
			if fields.At("version") == host.UnknownVersion {
				h.Varies("ansible_facts.packages." + name + ".version")
			}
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
		list = append(list, value.NewMap("name", name, "version", e.Version, "arch", e.Arch, "category", e.Category, "origin", origins[name]))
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

// listerOf lists a manager's database, if the host has the program. fact may return nil, to leave a package out.
func listerOf(program string, manager host.PackageManager, fact func(host.Package) *value.Map) lister {
	return func(h *machine.Host) (list []*value.Map, err error) {
		if !h.Has(program) {
			return nil, nil
		}
		packages, err := h.Packages.Installed(h.Call, host.PackageDatabase{Manager: manager}, host.PackageQuery{Details: true})
		for _, p := range packages {
			if fields := fact(p); fields != nil {
				list = append(list, fields)
			}
		}
		return list, err
	}
}

func rpmFact(p host.Package) *value.Map {
	return value.NewMap("name", p.Name, "version", p.Version, "release", p.Release, "epoch", cmp.Or(p.Epoch, "None"), "arch", cmp.Or(p.Arch, "None"))
}

func apkFact(p host.Package) *value.Map {
	if p.Version == "" {
		return nil
	}
	return value.NewMap("name", p.Name, "version", p.Version, "release", p.Release)
}

func portageFact(p host.Package) *value.Map {
	return value.NewMap("category", p.Category, "name", p.Name, "version", p.Version, "ebuild_revision", p.Release, "slots", p.Slot)
}

func pacmanFact(p host.Package) *value.Map {
	var provides any
	if names := strings.Fields(p.Provides); len(names) > 0 {
		for i := range names {
			names[i], _, _ = strings.Cut(names[i], "=")
		}
		provides = value.Strings(names)
	}
	return value.NewMap("name", p.Name, "version", p.Version, "arch", p.Arch, "provides", provides)
}
