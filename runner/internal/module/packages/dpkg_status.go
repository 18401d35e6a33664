package packages

import (
	"errors"
	"strings"

	"hoist/runner/internal/module/machine"
)

// dpkgEntry is one package in dpkg's database.
type dpkgEntry struct {
	name, version, arch, section string
	// selection is what the administrator wants (install, hold); state is what dpkg has done.
	selection, state string
}

func (e *dpkgEntry) isInstalled() bool {
	return e != nil && (e.state == "installed" || strings.HasPrefix(e.state, "triggers-"))
}

// hasFiles is true also of a package that is half installed, or has left its configuration.
func (e *dpkgEntry) hasFiles() bool { return e != nil && e.state != "not-installed" }

func (e *dpkgEntry) isUnpacked() bool { return e.hasFiles() && e.state != "config-files" }

// dpkgStatus is dpkg's database. Its keys are names as apt prints them, with :ARCH only where that is foreign.
type dpkgStatus struct {
	entries map[string]*dpkgEntry
	arch    string
}

func readDpkgStatus(h *machine.Host) (*dpkgStatus, error) {
	const path = "/var/lib/dpkg/status"
	if !h.Exists(path) {
		return nil, errors.New("this host does not use dpkg: " + path + " is missing")
	}
	text, err := h.Read(path)
	return parseDpkgStatus(text), err
}

func parseDpkgStatus(text string) *dpkgStatus {
	status := &dpkgStatus{entries: map[string]*dpkgEntry{}}
	var all []*dpkgEntry
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		entry := parseDpkgEntry(paragraph)
		if all = append(all, entry); entry.name == "dpkg" {
			status.arch = entry.arch
		}
	}
	for _, entry := range all {
		if key := status.key(entry.name + ":" + entry.arch); entry.name != "" && !status.entries[key].isUnpacked() {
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
		case "Status":
			entry.selection, _, _ = strings.Cut(content, " ")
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

func (s *dpkgStatus) find(name string) *dpkgEntry { return s.entries[s.key(name)] }

// automatic returns the packages that apt may remove once nothing needs them.
func (s *dpkgStatus) automatic(h *machine.Host) (map[string]bool, error) {
	text, err := h.Read("/var/lib/apt/extended_states")
	found := map[string]bool{}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.Contains(paragraph, "Auto-Installed: 1") {
			entry := parseDpkgEntry(paragraph)
			found[s.key(entry.name+":"+entry.arch)] = true
		}
	}
	return found, err
}
