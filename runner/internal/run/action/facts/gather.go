package facts

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// gather runs each of the configured fact modules in turn, and merges what they find.
func gather(c *action.Context) (*action.Outcome, error) {
	// Unlike setup itself, gather_facts takes a null for an argument that is left out.
	for _, name := range c.Args.Keys() {
		if c.Args.At(name) == nil {
			c.Args = c.Args.Clone()
			c.Args.Delete(name)
		}
	}
	if err := c.Spec.Check(c.Args); err != nil {
		return nil, err
	}
	names, err := factModules(c)
	if err != nil {
		return nil, err
	}
	var merged any
	for _, name := range names {
		outcome, err := gatherWith(*c, name)
		if err != nil || outcome.Reply.Err() != nil {
			return outcome, err
		}
		merged = combine(merged, outcome.Reply.Data)
	}
	outcome := action.NewOutcome(merged)
	outcome.Style = event.Quiet
	return outcome, nil
}

func factModules(c *action.Context) (names []string, err error) {
	listed := value.Strings(c.Config.FactsModules).Items
	if chosen, defined, err := c.Templar.Variable("ansible_facts_modules"); err != nil {
		return nil, err
	} else if defined {
		listed, _ = modspec.ToList(chosen)
	}
	for _, entry := range listed {
		name := strings.TrimSpace(value.Str(entry))
		if name == "smart" || modspec.Lookup(name) == modspec.Lookup("setup") {
			name = "setup"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// gatherWith runs one module. The task's arguments are for setup alone.
func gatherWith(c action.Context, name string) (_ *action.Outcome, err error) {
	spec := modspec.Lookup(name)
	if spec == nil || spec == c.Spec {
		run, err := c.Foreign(name)
		if run == nil && err == nil {
			err = playbook.MissingModule(name, c.Pos)
		}
		if err != nil {
			return nil, err
		}
		c.Args = value.NewMap()
		return run(&c)
	}
	if name != "setup" {
		c.Args = value.NewMap()
	}
	c.Request, err = c.HandedTo(spec.Name)
	if err != nil {
		return nil, err
	}
	c.Spec = spec
	c.Args.Delete("parallel")
	return action.For(spec)(&c)
}

// combine lays later over earlier. Lists are joined, with an item that both have in the later one's place.
func combine(earlier, later any) any {
	switch later := later.(type) {
	case *value.Map:
		if earlier, ok := earlier.(*value.Map); ok {
			both := earlier.Clone()
			for key, v := range later.Fields() {
				both.Set(key, combine(earlier.At(key), v))
			}
			return both
		}
	case *value.List:
		if earlier, ok := earlier.(*value.List); ok {
			own := slices.DeleteFunc(slices.Clone(earlier.Items), func(item any) bool {
				return slices.ContainsFunc(later.Items, func(other any) bool { return value.Equal(item, other) })
			})
			return value.NewList(append(own, later.Items...)...)
		}
	}
	return later
}
