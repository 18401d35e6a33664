package engine

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

// firstFalse returns the first condition that does not hold, or nil.
func firstFalse(templar *template.Templar, conditions []playbook.Condition) (*playbook.Condition, error) {
	for i, condition := range conditions {
		if holds, err := templar.Condition(condition.Test, condition.Pos); err != nil || !holds {
			return &conditions[i], diag.At(condition.Pos, err)
		}
	}
	return nil, nil
}

func holdsAll(templar *template.Templar, conditions []playbook.Condition) bool {
	failing, _ := firstFalse(templar, conditions)
	return failing == nil
}
