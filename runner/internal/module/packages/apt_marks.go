package packages

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

// marksFile is where apt lists the packages that came as dependencies. A preview keeps its text in a note.
const (
	marksFile = "/var/lib/apt/extended_states"
	marksNote = "apt:marks"
)

// recallMarks returns nil unless a preview has changed the marks.
func recallMarks(h *machine.Host) (text *string, err error) {
	if h.Previewing() {
		err = h.Forecast.Recall(marksNote, &text)
	}
	return text, err
}

// automatic returns the packages that apt may remove once nothing needs them.
func (s *dpkgStatus) automatic(h *machine.Host) (map[string]bool, error) {
	text, err := recallMarks(h)
	if err != nil {
		return nil, err
	}
	if text == nil {
		text = new("")
		*text, err = h.Read(marksFile)
	}
	found := map[string]bool{}
	for paragraph := range strings.SplitSeq(*text, "\n\n") {
		if strings.Contains(paragraph, "Auto-Installed: 1") {
			found[s.keyOf(parseDpkgEntry(paragraph))] = true
		}
	}
	return found, err
}

// mark records whether packages are there only as dependencies.
func (a *aptRun) mark(names []string, isAutomatic bool) error {
	switch {
	case len(names) == 0 || a.Check:
		return nil
	case a.Previewing() && a.Process.Geteuid() == 0:
		return a.rememberMarks(names, isAutomatic)
	}
	return a.Apply(machine.Argv{"apt-mark"}.If(isAutomatic, "auto").If(!isAutomatic, "manual").With(names...)...)
}

func (a *aptRun) rememberMarks(names []string, isAutomatic bool) error {
	automatic, err := a.status.automatic(a.Host)
	if err != nil {
		return err
	}
	for _, name := range names {
		automatic[a.status.key(name)] = isAutomatic
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(automatic)) {
		name, arch, _ := strings.Cut(key, ":")
		if automatic[key] {
			fmt.Fprintf(&text, "Package: %s\nArchitecture: %s\nAuto-Installed: 1\n\n", name, cmp.Or(arch, a.status.arch))
		}
	}
	a.Obscure(marksFile)
	return a.Forecast.Remember(marksNote, text.String())
}
