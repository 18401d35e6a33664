package packages

import (
	"errors"
	"maps"
	"strings"

	"hoist/runner/internal/module/machine"
)

// dpkgEntry is one package, as dpkg's database or a .deb file describes it.
type dpkgEntry struct {
	name, version, arch, section string
	// state is what dpkg has done: installed, unpacked, config-files and so on.
	state               string
	provides, conflicts string
}

func (e *dpkgEntry) isInstalled() bool { return e != nil && e.state == "installed" }

// hasFiles is true also of a package that is half installed, or has left its configuration.
func (e *dpkgEntry) hasFiles() bool { return e != nil && e.state != "not-installed" }

func (e *dpkgEntry) isUnpacked() bool { return e.hasFiles() && e.state != "config-files" }

// dpkgStatus is dpkg's database. Its keys are names as apt prints them, with :ARCH only where that is foreign.
type dpkgStatus struct {
	entries map[string]*dpkgEntry
	arch    string
}

const dpkgEntryFormat = `Package: ${Package}\nVersion: ${Version}\nArchitecture: ${Architecture}\nSection: ${Section}\n` +
	`Status: ${Status}\nProvides: ${Provides}\nConflicts: ${Conflicts}\n\n`

// readDpkgStatus reads dpkg's status file, which is far quicker than asking dpkg. It asks while the file lags behind
// the journal: during a run, and after one that was cut short.
func readDpkgStatus(h *machine.Host) (*dpkgStatus, error) {
	if !h.Has("dpkg-query") {
		return nil, errors.New("this host does not use dpkg: dpkg-query is missing")
	}
	journal, err := h.FS.ReadDir("/var/lib/dpkg/updates")
	if err == nil && len(journal) == 0 {
		text, err := h.Read("/var/lib/dpkg/status")
		return parseDpkgStatus(text), err
	}
	out, err := h.Run("dpkg-query", "--show", "--showformat="+dpkgEntryFormat)
	return parseDpkgStatus(out.Stdout), err
}

func parseDpkgStatus(text string) *dpkgStatus {
	status := &dpkgStatus{entries: map[string]*dpkgEntry{}}
	var all []*dpkgEntry
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		entry := parseDpkgEntry(paragraph)
		all = append(all, entry)
		if entry.name == "dpkg" && entry.isUnpacked() {
			status.arch = entry.arch
		}
	}
	for _, entry := range all {
		key := status.keyOf(entry)
		if entry.name != "" && entry.hasFiles() && !status.entries[key].isUnpacked() {
			status.entries[key] = entry
		}
	}
	return status
}

func parseDpkgEntry(paragraph string) *dpkgEntry {
	entry := &dpkgEntry{}
	for name, content := range controlFields(paragraph) {
		switch name {
		case "Package":
			entry.name = content
		case "Version":
			entry.version = content
		case "Architecture":
			entry.arch = content
		case "Section":
			entry.section = content
		case "Provides":
			entry.provides = content
		case "Conflicts":
			entry.conflicts = content
		case "Status":
			entry.state = content[strings.LastIndexByte(content, ' ')+1:]
		}
	}
	return entry
}

// controlFields yields the name and first line of each field in a paragraph of Debian's control format.
func controlFields(paragraph string) func(yield func(name, content string) bool) {
	return func(yield func(name, content string) bool) {
		for line := range strings.Lines(paragraph) {
			if line[0] == ' ' || line[0] == '\t' {
				continue
			}
			if name, content, ok := strings.Cut(line, ":"); ok && !yield(name, strings.TrimSpace(content)) {
				return
			}
		}
	}
}

func (s *dpkgStatus) key(name string) string {
	switch bare, arch, _ := strings.Cut(name, ":"); arch {
	case "", s.arch, "all", "any", "native":
		return bare
	}
	return name
}

func (s *dpkgStatus) keyOf(e *dpkgEntry) string { return s.key(e.name + ":" + e.arch) }

func (s *dpkgStatus) find(name string) *dpkgEntry { return s.entries[s.key(name)] }

func (s *dpkgStatus) equal(other *dpkgStatus) bool {
	return maps.EqualFunc(s.entries, other.entries, func(a, b *dpkgEntry) bool { return *a == *b })
}

// automatic returns the packages that apt may remove once nothing needs them.
func (s *dpkgStatus) automatic(h *machine.Host) (map[string]bool, error) {
	text, err := h.Read("/var/lib/apt/extended_states")
	found := map[string]bool{}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.Contains(paragraph, "Auto-Installed: 1") {
			found[s.keyOf(parseDpkgEntry(paragraph))] = true
		}
	}
	return found, err
}
