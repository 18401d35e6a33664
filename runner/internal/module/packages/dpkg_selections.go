package packages

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

type selectionParams struct {
	Name      string `arg:"name,required" doc:"A package that dpkg knows. A name without an architecture, or with wildcards, means each that it covers."`
	Selection string `arg:"selection,required" choices:"install,hold,deinstall,purge" doc:"What dpkg should record as wanted. Nothing is installed or removed."`
}

type selectionResult struct {
	module.Result
	Before string `out:"before"`
	After  string `out:"after"`
}

type dpkgSelection struct{ name, selection string }

func init() {
	machine.Define(modspec.Spec{
		Name: "dpkg_selections", Summary: "Holds or releases a Debian package.",
		Traits: modspec.Probed,
	},
		machine.InTurn("dpkg's selections", dpkgSelections))
}

func dpkgSelections(h *machine.Host, p *selectionParams) (*selectionResult, error) {
	if err := machine.CheckName("name", p.Name); err != nil {
		return nil, err
	}
	selections, err := askSelections(h, p.Name)
	if err != nil {
		return nil, err
	}
	if selections == nil {
		// dpkg also takes a selection for a package that only its list of available ones has.
		if _, unknown := h.About("/var/lib/dpkg/available").Run("dpkg", "--print-avail", p.Name); unknown != nil {
			return nil, fmt.Errorf("Failed to find package '%s' to perform selection '%s'.", p.Name, p.Selection)
		}
		selections = []dpkgSelection{{p.Name, "not present"}}
	}
	wrong := slices.DeleteFunc(selections, p.isMet)
	if len(wrong) == 0 {
		return &selectionResult{Before: p.Selection, After: p.Selection}, nil
	}
	result := &selectionResult{Before: wrong[0].selection, After: p.Selection}
	if !h.Check {
		err = p.set(h, wrong)
	}
	result.Changed = err == nil
	return result, err
}

func (p *selectionParams) isMet(s dpkgSelection) bool { return s.selection == p.Selection }

func askSelections(h *machine.Host, pattern string) (selections []dpkgSelection, err error) {
	if h.Previewing() {
		status, err := h.PackageForecast().DpkgStatus()
		if err != nil || status != "" {
			return selectionsIn(status, pattern), err
		}
	}
	out, err := h.About("/var/lib/dpkg").Run("dpkg", "--get-selections", pattern)
	for _, line := range machine.Lines(out.Stdout) {
		if words := strings.Fields(line); len(words) == 2 {
			selections = append(selections, dpkgSelection{words[0], words[1]})
		}
	}
	return selections, err
}

// selectionsIn is `dpkg --get-selections` on the text of a status file.
func selectionsIn(status, pattern string) (selections []dpkgSelection) {
	wantedName, wantedArch, _ := strings.Cut(pattern, ":")
	for paragraph := range strings.SplitSeq(status, "\n\n") {
		listed := host.ParseControl(paragraph)
		if !pyre.Fnmatch(wantedName, listed.Name) || wantedArch != "" && !pyre.Fnmatch(wantedArch, listed.Arch) {
			continue
		}
		for name, content := range host.ControlFields(paragraph) {
			if name == "Status" {
				selection, _, _ := strings.Cut(content, " ")
				selections = append(selections, dpkgSelection{listed.Name + ":" + listed.Arch, selection})
			}
		}
	}
	return selections
}

// remember is set in a preview.
func (p *selectionParams) remember(h *machine.Host, wrong []dpkgSelection) error {
	for _, s := range wrong {
		if err := h.PackageForecast().Select(s.name, p.Selection); err != nil {
			return err
		}
		change := event.Change{Action: event.Modify, Kind: event.PackageKind, Name: withoutArch(s.name), Detail: s.selection + " -> " + p.Selection}
		h.Foresee(wire.Change{Change: change, Before: s.selection, After: p.Selection})
	}
	return nil
}

func (p *selectionParams) set(h *machine.Host, wrong []dpkgSelection) error {
	if h.Previewing() {
		return databaseLocks.whenFree(h, defaultLockTimeout, func() error { return p.remember(h, wrong) })
	}
	var lines []string
	for _, s := range wrong {
		lines = append(lines, s.name+" "+p.Selection)
	}
	var out host.Output
	err := databaseLocks.whenFree(h, defaultLockTimeout, func() (err error) {
		out, err = h.Must(host.Command{Argv: []string{"dpkg", "--set-selections"}, Stdin: strings.NewReader(machine.Text(lines))})
		return err
	})
	if err != nil {
		return err
	}
	// dpkg only warns of a line that it passes over.
	after, err := askSelections(h, p.Name)
	if err == nil && (after == nil || len(slices.DeleteFunc(after, p.isMet)) > 0) {
		return fmt.Errorf("dpkg did not set '%s' to '%s': %s", p.Name, p.Selection, strings.TrimSpace(out.Stderr))
	}
	return err
}
