package vars

import (
	"errors"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Limits implements template.Limiter, so that a lookup is bounded wherever it is rendered: in a task's arguments, or in its name.
func (s *Scope) Limits(variables value.View) template.Limits {
	return template.Limits{Task: time.Duration(s.timeout(variables)) * time.Second, Host: s.manager.HostTimeout}
}

// timeout reads the keyword. A fault in it is left for the task to report, and so is a lookup in it, which every other would run again.
func (s *Scope) timeout(variables value.View) int {
	for setting := range s.context.Settings(playbook.Timeout) {
		outside := *s
		outside.context = noContext
		templar := s.manager.Templates.For(variables, s.searchPath).LimitedBy(&outside)
		if reads := templar.Trace(setting.Value); len(reads.Lookups) > 0 && !reads.Harmless() {
			return 0
		}
		v, err := templar.Resolve(setting.Value)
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
