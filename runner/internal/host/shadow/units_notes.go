package shadow

import (
	"slices"

	"hoist/runner/internal/host"
)

const unitsKey = "units"

// unitNote is what tasks would have done to a unit, and the shadow's files do not show.
type unitNote struct {
	// Owner is system, global, or a user's number. A script has the name of the unit that systemd would make of it.
	Owner, Name string
	// Activity is active, inactive or empty.
	Activity string
	// Masking, which is mask, unmask or empty, and Boot are the steps that could not be followed in the files.
	Masking string
	Boot    []bootStep
	// MaskLoaded says that systemctl has made the mask that the files show, so that the manager knows of it.
	MaskLoaded bool
}

// bootStep enables or disables a unit in some runlevels, or with none in all.
type bootStep struct {
	Enabled bool
	Levels  []string
}

func (n *unitNote) exists() bool { return n.Activity != "" || n.Masking != "" || len(n.Boot) > 0 }

func (n *unitNote) isEnabled(level string) (enabled, noted bool) {
	for _, step := range slices.Backward(n.Boot) {
		anyWillDo := level == "" || level == "?"
		if len(step.Levels) == 0 || slices.Contains(step.Levels, level) || anyWillDo && step.Enabled {
			return step.Enabled, true
		}
	}
	return false, false
}

func (n *unitNote) correct(service *host.Service) {
	if n.Activity != "" {
		service.State = map[string]string{"active": "running", "inactive": "stopped"}[n.Activity]
	}
	enabled, noted := n.isEnabled("")
	switch {
	case service.Status == "":
	case n.Masking == "mask":
		service.Status = "masked"
	case enabled:
		service.Status = "enabled"
	case noted || n.Masking == "unmask":
		service.Status = "disabled"
	}
}

func (v *view) unitNotes() (notes []unitNote) {
	if err := v.Recall(unitsKey, &notes); err != nil {
		_ = v.GiveUp("cannot read what earlier tasks do to units: " + err.Error())
	}
	return notes
}

func (n *unitNote) isAbout(other unitNote) bool {
	return n.Owner == other.Owner && n.Name == other.Name
}

func (t *unit) saveNote() error {
	others := slices.DeleteFunc(t.view.unitNotes(), t.note.isAbout)
	return t.view.Remember(unitsKey, append(others, t.note))
}
