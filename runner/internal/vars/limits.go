package vars

import (
	"errors"
	"time"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/template"
	"hoist/runner/internal/value"
)

// Limits implements template.Limiter, so that a lookup is bounded wherever it is rendered: in a task's arguments, or in its name.
func (s *Scope) Limits(variables value.View) template.Limits {
	return template.Limits{Task: time.Duration(s.timeout(variables)) * time.Second, Host: s.manager.HostTimeout}
}

// timeout reads the keyword. A fault in it is left for the task to report.
func (s *Scope) timeout(variables value.View) int {
	for setting := range s.context.Settings(playbook.Timeout) {
		// The keyword may hold a lookup itself, which it cannot bound.
		unbounded := *s
		unbounded.context = nowhere
		v, err := s.manager.Templates.For(variables, s.searchPath).LimitedBy(&unbounded).Resolve(setting.Value)
		if errors.Is(err, template.ErrOmitted) {
			continue
		}
		if amount, ok := modspec.ToFloat(v); ok {
			return int(amount)
		}
		break
	}
	return s.manager.Config.TaskTimeout
}
