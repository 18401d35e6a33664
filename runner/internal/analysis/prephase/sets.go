package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// setting is the variables that a step may set.
type setting struct {
	names []string
	// lazy holds those that it sets to values which are rendered later.
	lazy *value.Map
	// facts stands for every name that starts with ansible_; anything for every name at all.
	facts, anything bool
	// anyFact stands for every name, at the rank of facts.
	anyFact bool
}

func (s *setting) any() bool { return len(s.names) > 0 || s.facts || s.anything }

func (p *planner) sets(s *step) *setting {
	if s.sets != nil {
		return s.sets
	}
	task, spec := s.Task, s.Task.Module.Spec
	sets := &setting{}
	s.sets = sets
	switch {
	case task.Kind == playbook.Meta:
		sets.facts, sets.anything = task.MetaAction() == "clear_facts", task.MetaAction() == "refresh_inventory"
	case task.Includes():
		sets.anything = s.unknown != ""
	case spec == nil || task.Module.Foreign != nil:
		sets.facts, sets.anyFact, sets.anything = true, true, value.HasMarkers(task.ActionName())
	case spec.Name == "set_fact":
		sets.names = task.Args.Keys()
		sets.anything = task.ArgSets != nil || slices.ContainsFunc(sets.names, value.HasMarkers)
		sets.facts = task.Args.Has("cacheable")
	case spec.Name == "include_vars":
		sets.lazy = p.includedVars(s)
		sets.names, sets.anything = sets.lazy.Keys(), sets.lazy == nil
	case spec.Has(modspec.SetsFacts):
		sets.facts, sets.anything = true, spec.Has(modspec.NoConnection) // add_host and group_by bring whole groups' variables
	}
	if task.Register != "" {
		sets.names = append(sets.names, task.Register)
	}
	return sets
}

// includedVars reads the one file that an include_vars names, or returns nil.
func (p *planner) includedVars(s *step) *value.Map {
	task := s.Task
	if task.Args.Len() != 1 || task.Args.Has("dir") || task.Loop != nil || task.ArgSets != nil {
		return nil
	}
	_, given := task.Args.Entry(0)
	name, why := p.known(s, given)
	scope, err := p.Play.TaskScope(p.Hosts[0], task)
	if why != "" || err != nil || len(p.writers) > 0 && p.writers[0].index < s.index {
		return nil
	}
	path, err := scope.Templar().FindFile("vars", value.Str(name))
	if err != nil {
		return nil
	}
	data, _ := p.Loader.Files.LoadFile(path)
	layer, _ := data.(*value.Map)
	return layer
}

// otherFacts are those of hoist's own modules whose names have no prefix.
var otherFacts = strings.Fields("aggregate_mounts discovered_interpreter_python gather_subset module_setup mount_points packages services")

// hostLists change whenever a host leaves the play, and roleLists with each role that is included.
var (
	hostLists = strings.Fields("ansible_current_hosts ansible_failed_hosts ansible_play_batch ansible_play_hosts play_hosts")
	roleLists = strings.Fields("ansible_dependent_role_names ansible_play_role_names ansible_role_names role_names")
)

func isFact(name string) bool {
	return strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "facter_") || strings.HasPrefix(name, "ohai_") ||
		strings.HasPrefix(name, "getent_") || slices.Contains(otherFacts, name)
}

// overridable reports whether a task could change what a name means.
func (p *planner) overridable(name string) bool {
	fixed := []string{"playbook_dir", "role_path", "role_name", "inventory_hostname", "inventory_hostname_short", "omit"}
	return !p.Vars.Extra.Has(name) && !p.Vars.Run.Has(name) && !slices.Contains(fixed, name)
}

// maySet reports whether a step could change a variable that it does not name.
func (p *planner) maySet(s *step, name string) bool {
	switch {
	case slices.Contains(hostLists, name):
		return !s.Task.Implicit
	case name == "ansible_failed_task" || name == "ansible_failed_result":
		return s.guarded
	}
	sets := p.sets(s)
	return p.overridable(name) && (sets.anything || sets.facts && isFact(name))
}

// yieldsToFacts reports whether a fact of that name would change what a step reads.
func (p *planner) yieldsToFacts(s *step, name string) bool {
	scope, err := p.Play.TaskScope(p.Hosts[0], s.Task)
	return err != nil || !scope.OutranksFacts(name)
}
