package packages

import (
	"fmt"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
)

type selectionParams struct {
	Name      string `arg:"name,required" doc:"A package that dpkg knows."`
	Selection string `arg:"selection,required" choices:"install,hold,deinstall,purge" doc:"What dpkg should record as wanted. Nothing is installed or removed."`
}

type selectionResult struct {
	module.Result
	Before string `out:"before"`
	After  string `out:"after"`
}

func init() {
	machine.Define(modspec.Spec{Name: "dpkg_selections", Summary: "Holds or releases a Debian package."},
		machine.InTurn("dpkg's selections", dpkgSelections))
}

func dpkgSelections(h *machine.Host, p *selectionParams) (*selectionResult, error) {
	status, err := readDpkgStatus(h)
	if err != nil {
		return nil, err
	}
	entry := status.find(p.Name)
	if entry == nil {
		return nil, fmt.Errorf("Failed to find package '%s' to perform selection '%s'.", p.Name, p.Selection)
	}
	result := &selectionResult{Before: entry.selection, After: p.Selection}
	if entry.selection != p.Selection {
		err = h.ApplyInput(p.Name+" "+p.Selection+"\n", "dpkg", "--set-selections")
		result.Changed = err == nil
	}
	return result, err
}
