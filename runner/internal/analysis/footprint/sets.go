package footprint

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Sets is the variables that a task may set.
type Sets struct {
	Variables []string
	// Facts stands for every name that a native module gives a fact, and Anything for every name at all.
	Facts, Anything bool
	// AnyFact stands for every name, at the rank of facts.
	AnyFact bool
	// unrendered holds the variables whose values are rendered only when they are used, and so read others then.
	unrendered *value.Map
}

// Any reports whether anything may be set.
func (s *Sets) Any() bool { return len(s.Variables) > 0 || s.Facts || s.Anything }

// namedSets returns the variables whose names stand in a task's own text. Anything is set if some of those are templates.
func namedSets(task *playbook.Task) Sets {
	var sets Sets
	if native(task).Has(modspec.SetsArguments) {
		sets.Variables = task.Args.Keys()
		sets.Anything = task.ArgSets != nil || slices.ContainsFunc(sets.Variables, value.HasMarkers)
		sets.Facts = argument(task, modspec.AsFacts) != nil
	}
	if task.Register != "" {
		sets.Variables = append(sets.Variables, task.Register)
	}
	return sets
}

// Sets returns the variables that the step may set.
func (s *Step) Sets() *Sets {
	if s.sets != nil {
		return s.sets
	}
	task, spec := s.Task, native(s.Task)
	sets := namedSets(task)
	s.sets = &sets
	switch {
	case task.Kind == playbook.Meta:
		sets.Facts = task.MetaAction() == "clear_facts"
		sets.Anything = task.MetaAction() == "refresh_inventory"
	case task.Includes():
		sets.Anything = s.Unknown != ""
	case spec == nil:
		sets.Facts, sets.AnyFact = true, true
		sets.Anything = value.HasMarkers(task.ActionName())
	case spec.ParamsFor(modspec.VarsFile) != nil:
		sets.unrendered = s.loadVarsFile()
		sets.Variables = append(sets.unrendered.Keys(), sets.Variables...)
		sets.Anything = sets.unrendered == nil
	case spec.Has(modspec.SetsFacts):
		sets.Facts = true
		sets.Anything = spec.Has(modspec.ChangesInventory)
	}
	return s.sets
}

// loadVarsFile reads the file of variables that is the step's one argument, or returns nil if that is not sure.
func (s *Step) loadVarsFile() *value.Map {
	task, writers := s.Task, s.batch.writers
	file := argument(task, modspec.VarsFile)
	if file == nil || task.Args.Len() != 1 || task.Loop != nil || task.ArgSets != nil {
		return nil
	}
	name, doubt := s.Known(file)
	scope, err := s.scope()
	if doubt != "" || err != nil || len(writers) > 0 && writers[0].Index < s.Index {
		return nil
	}
	path, err := scope.Templar().FindFile(VarsFolder, value.Str(name))
	if err != nil {
		return nil
	}
	data, _ := s.batch.Vars.Files.LoadFile(path)
	layer, _ := data.(*value.Map)
	return layer
}

var (
	// otherFacts are those of hoist's own modules whose names have no prefix.
	otherFacts = strings.Fields("aggregate_mounts discovered_interpreter_python gather_subset module_setup mount_points packages services")
	// hostLists change whenever a host leaves the play, and roleLists with each role that is included.
	hostLists = strings.Fields("ansible_current_hosts ansible_failed_hosts ansible_play_batch ansible_play_hosts play_hosts")
	roleLists = strings.Fields("ansible_dependent_role_names ansible_play_role_names ansible_role_names role_names")
	// fixedVariables are those that no task can set.
	fixedVariables = strings.Fields("playbook_dir role_path role_name inventory_hostname inventory_hostname_short omit")
)

func isFact(name string) bool {
	return strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "facter_") || strings.HasPrefix(name, "ohai_") ||
		strings.HasPrefix(name, "getent_") || slices.Contains(otherFacts, name)
}

// ShowsInventory reports whether a variable changes when a host or a group is added.
func ShowsInventory(name string) bool {
	return name == "groups" || name == "group_names" || name == "hostvars"
}

// Overridable reports whether a task could change what a name means.
func (b *Batch) Overridable(name string) bool {
	return !b.Vars.Extra.Has(name) && !b.Vars.Run.Has(name) && !slices.Contains(fixedVariables, name)
}

// SetsByName reports whether the step changes a variable that it names.
func (s *Step) SetsByName(name string) bool {
	return s.batch.Overridable(name) && slices.Contains(s.Sets().Variables, name)
}

// MaySet reports whether the step could change a variable that it does not name.
func (s *Step) MaySet(name string) bool {
	switch {
	case slices.Contains(hostLists, name):
		return !s.Task.Implicit
	case name == "ansible_failed_task" || name == "ansible_failed_result":
		return s.Guarded
	}
	sets := s.Sets()
	return s.batch.Overridable(name) && (sets.Anything || sets.Facts && isFact(name))
}

// YieldsToFacts reports whether a fact of that name would change what the step reads.
func (s *Step) YieldsToFacts(name string) bool {
	scope, err := s.scope()
	return err != nil || !scope.OutranksFacts(name)
}
