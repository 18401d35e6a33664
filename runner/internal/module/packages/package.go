// Package packages holds the modules that install software and configure where it comes from.
package packages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/facts"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

const untried = "Tested against a stand-in for its program, and not tried on a real system."

// OtherManager is the field in which `package` names a manager that is not native, for its action to look for.
const OtherManager = "manager"

var (
	systemManagers = []string{"apk", "apt", "dnf", "dnf5", "pacman"}
	managers       = slices.Concat(systemManagers, []string{"pip"})
)

type packageParams struct {
	Name  []string `arg:"name" doc:"The packages, as the host's manager names them."`
	State string   `arg:"state" doc:"present, absent, or any other state that the manager has, such as latest."`
	Use   string   `arg:"use" default:"auto" doc:"The module that does the work. By default ansible_package_use, else the host's own manager."`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "package", Summary: "Installs and removes packages with whichever manager the host has.", Traits: modspec.OpenArgs | modspec.Probed,
		HandsTo: managers, LikelyHandsTo: likelyManagers,
		Notes: "Any other parameter goes to the manager's module: `apt`, `dnf`, `dnf5`, `apk`, `pacman`, or one such as `zypper` from an installed collection.",
	}, anyPackage)
}

// likelyManagers leaves pip out unless the task chooses, since it is no host's own. Its `version` is a common mistake.
func likelyManagers(args *value.Map) []string {
	if args.Has("use") {
		return managers
	}
	return systemManagers
}

func anyPackage(h *machine.Host, p *packageParams) (*value.Map, error) {
	manager := cmp.Or(p.Use, "auto")
	if manager == "auto" {
		manager = facts.PackageManager(h.FS)
	}
	if spec := modspec.Lookup(manager); spec != nil && slices.Contains(managers, spec.Name) {
		return h.Dispatch(spec.Name, "use")
	}
	hint := "`package` has " + strings.Join(managers, ", ") + " built in. Any other manager's module must be installed."
	return value.NewMap("changed", false, OtherManager, manager), fmt.Errorf("Could not find a matching action for the %q package manager. %s",
		manager, cmp.Or(diag.Suggest(manager, managers), hint))
}
