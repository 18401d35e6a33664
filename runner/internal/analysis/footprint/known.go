package footprint

import (
	"cmp"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Doubt says why something is not sure before the run, as a clause for a message. It is empty if there is none.
type Doubt string

// Varies says why the step may do something else for each host.
func (s *Step) Varies() Doubt {
	reads := s.Reads()
	if reads.PerHost != "" {
		return Doubt(reads.PerHost)
	}
	if plugin := cmp.Or(reads.Random, reads.Acts); plugin != "" {
		return Doubt(plugin + " may give each host something else")
	}
	for _, earlier := range s.earlier() {
		sets := earlier.Sets()
		for _, name := range reads.Variables {
			if s.batch.Overridable(name) && (sets.Anything || slices.Contains(sets.Variables, name)) && !earlier.setsAlike() {
				return Doubt("it reads " + name + ", which " + earlier.Label() + " may set for each host")
			}
		}
	}
	if reads.Opaque != "" {
		return Doubt("it reads " + reads.Opaque)
	}
	return ""
}

// setsAlike reports whether the step gives every host the same variables.
func (s *Step) setsAlike() bool {
	if s.Shared || s.Task.Setting(playbook.RunOnce) == true {
		return true
	}
	return s.Task.Kind == playbook.RunsModule && s.Task.Module.Spec.Has(modspec.NoConnection) && !s.Guarded && s.Varies() == ""
}

// Known renders a value as the step would. That is in doubt unless it is the same for every host, and depends on no task.
func (s *Step) Known(v any) (any, Doubt) { return s.knownFor(v, nil) }

// knownFor is Known for one item of the step's loop.
func (s *Step) knownFor(v any, item *value.Map) (any, Doubt) {
	if _, plain := v.(string); plain {
		return v, ""
	}
	t := s.tracer()
	t.follow(Expression{Value: v})
	switch {
	case t.PerHost != "":
		return nil, Doubt(t.PerHost)
	case cmp.Or(t.Opaque, t.Random, t.OtherFiles) != "" || t.lookups || t.Hostvars || t.item && item == nil:
		return nil, "it depends on what is only known during the run"
	}
	for _, earlier := range t.earlier {
		for _, name := range t.Variables {
			if earlier.SetsByName(name) || earlier.MaySet(name) {
				return nil, Doubt("it reads " + name + ", which " + earlier.Label() + " may set")
			}
		}
	}
	scope, err := s.scope()
	if err != nil {
		return nil, Doubt(diag.Line(err))
	}
	rendered, err := scope.With(item).Templar().Resolve(v)
	if err != nil {
		return nil, Doubt(diag.Line(err))
	}
	return rendered, ""
}
