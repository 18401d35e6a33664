package prephase

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// fileWriters are the modules that change nothing but files, each with the parameters that name those.
var fileWriters = map[string][]string{
	"acl": {"path"}, "archive": {"dest", "path"}, "assemble": {"dest"}, "blockinfile": {"path"}, "copy": {"dest"}, "file": {"path"},
	"git": {"dest"}, "ini_file": {"path"}, "known_hosts": {"path"}, "lineinfile": {"path"}, "replace": {"path"}, "tempfile": {"path"},
	"template": {"dest"}, "unarchive": {"dest"},
}

// quietReaders are those that only read files, or set and test variables.
var quietReaders = []string{"assert", "debug", "fail", "find", "include_vars", "set_fact", "slurp", "stat"}

// native returns the name of the step's module, or "" if that is not hoist's own.
func (s *step) native() string {
	if module := s.Task.Module; module.Spec != nil && module.Foreign == nil {
		return module.Spec.Name
	}
	return ""
}

// argument returns a parameter as the task itself writes it, under any of its names.
func (s *step) argument(name string) any {
	for _, param := range s.Task.Module.Spec.Params() {
		if param.Name != name {
			continue
		}
		for key, v := range s.Task.Args.Fields() {
			if param.Named(key) {
				return v
			}
		}
	}
	return nil
}

// keepsToController reports whether a step is sure to touch nothing but the files and variables of the machine that runs it.
func (p *planner) keepsToController(s *step) bool {
	name := s.native()
	switch {
	case s.Task.Setting(playbook.DelegateFacts) != nil || s.Task.ArgSets != nil || s.Task.Args.Has("validate"):
		return false
	case name == "unarchive":
		return !slices.ContainsFunc(p.sketches(s, s.argument("src")), func(src string) bool {
			return strings.Contains(src, "://") || strings.HasPrefix(src, gap)
		})
	}
	return fileWriters[name] != nil || slices.Contains(quietReaders, name)
}

func (s *step) readsOnly() bool {
	return s.Task.Module.Foreign == nil && s.Task.Module.Spec.Has(modspec.ReadsOnly|modspec.Waits)
}

func (p *planner) changesHost(s *step) bool {
	switch {
	case s.Task.Kind != playbook.RunsModule:
		return s.unknown != ""
	case s.setup || s.readsOnly():
		return false
	}
	// Under host_pinned, what each host does on the controller (leave a load balancer, say) is part of finishing it alone.
	return s.where != onController || p.Pinned
}

func (s *step) changesController() bool {
	module := s.Task.Module
	switch {
	case s.Task.Kind != playbook.RunsModule:
		return false
	case value.HasMarkers(s.Task.ActionName()) || module.Foreign != nil && module.Foreign.HasAction():
		return true
	}
	return module.Spec.Has(modspec.ChangesController) && !s.pushes() || s.where != onHosts && !s.readsOnly()
}

// pushes reports whether a module that can copy either way is sure to write on the host alone.
func (s *step) pushes() bool {
	mode := s.Task.Args.At("mode")
	if options := value.Repr(s.Task.Args.At("rsync_opts")); strings.Contains(options, "--remove-s") || value.HasMarkers(options) {
		return false // rsync may remove the source's files
	}
	return s.Task.Module.Spec.Name == "synchronize" && s.Task.ArgSets == nil && s.Task.ModuleDefaults == nil && (mode == nil || mode == "push")
}

func (s *step) guards() bool {
	action := s.Task.MetaAction()
	return s.Task.Module.Spec.Has(modspec.Guard) || strings.HasPrefix(action, "end_") || value.HasMarkers(action)
}
