package packages

import (
	"maps"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

var dpkgDatabase = host.PackageDatabase{Manager: host.Dpkg}

// dpkgEntry is one package, as dpkg's database or a .deb file describes it.
type dpkgEntry host.Package

func parseDpkgEntry(paragraph string) *dpkgEntry { return new(dpkgEntry(host.ParseControl(paragraph))) }

func (e *dpkgEntry) isInstalled() bool { return e != nil && e.State == "installed" }

// hasFiles is true also of a package that is half installed, or has left its configuration.
func (e *dpkgEntry) hasFiles() bool { return e != nil && e.State != "not-installed" }

func (e *dpkgEntry) isUnpacked() bool { return e.hasFiles() && e.State != "config-files" }

// dpkgStatus is dpkg's database. Its keys are names as apt prints them, with :ARCH only where that is foreign.
type dpkgStatus struct {
	entries map[string]*dpkgEntry
	arch    string
}

func readDpkgStatus(h *machine.Host) (*dpkgStatus, error) {
	packages, err := h.Packages.Installed(h.Call, dpkgDatabase, host.PackageQuery{})
	if err != nil {
		return nil, err
	}
	status := &dpkgStatus{entries: make(map[string]*dpkgEntry, len(packages))}
	for i := range packages {
		if entry := (*dpkgEntry)(&packages[i]); entry.Name == "dpkg" && entry.isUnpacked() {
			status.arch = entry.Arch
		}
	}
	for i := range packages {
		entry := (*dpkgEntry)(&packages[i])
		if key := status.keyOf(entry); !status.entries[key].isUnpacked() {
			status.entries[key] = entry
		}
	}
	return status, nil
}

func (s *dpkgStatus) key(name string) string {
	bare, arch, _ := strings.Cut(name, ":")
	switch arch {
	case "", s.arch, "all", "any", "native":
		return bare
	}
	return name
}

func (s *dpkgStatus) keyOf(e *dpkgEntry) string { return s.key(e.Name + ":" + e.Arch) }

func (s *dpkgStatus) target(e *dpkgEntry) host.PackageTarget {
	return host.PackageTarget{Name: s.keyOf(e), Version: e.Version}
}

func (s *dpkgStatus) find(name string) *dpkgEntry { return s.entries[s.key(name)] }

func (s *dpkgStatus) equal(other *dpkgStatus) bool {
	return maps.EqualFunc(s.entries, other.entries, func(a, b *dpkgEntry) bool { return *a == *b })
}
