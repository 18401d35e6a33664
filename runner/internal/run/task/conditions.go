package task

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
)

// FirstFalse returns the first condition that does not hold, or nil.
func FirstFalse(templar *template.Templar, conditions []playbook.Condition) (*playbook.Condition, error) {
	for i, condition := range conditions {
		if holds, err := templar.Condition(condition.Test, condition.Pos); err != nil || !holds {
			return &conditions[i], diag.At(condition.Pos, err)
		}
	}
	return nil, nil
}
