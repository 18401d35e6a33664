package prephase

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/pypath"
	"hoist/runner/internal/value"
)

// fileWriters are the modules that change nothing but files, each with the parameters that name those.
var fileWriters = map[string][]string{
	"acl": {"path"}, "archive": {"dest", "path"}, "assemble": {"dest"}, "blockinfile": {"path"}, "copy": {"dest"}, "file": {"path"},
	"git": {"dest"}, "ini_file": {"path"}, "known_hosts": {"path"}, "lineinfile": {"path"}, "replace": {"path"}, "tempfile": {"path"},
	"template": {"dest"}, "unarchive": {"dest"},
}

// quietReaders are those that only read files, or set and test variables.
var quietReaders = []string{"assert", "debug", "fail", "find", "include_vars", "set_fact", "slurp", "stat"}

// senders are those that read a file of the controller's wherever they run, each with the parameter that names it.
var senders = map[string]string{
	"assemble": "src", "copy": "src", "script": modspec.RawParams, "synchronize": "src", "template": "src", "unarchive": "src", "uri": "src",
}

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
		source := p.sketch(s, s.argument("src"))
		return !strings.Contains(source, "://") && !strings.HasPrefix(source, gap)
	}
	return fileWriters[name] != nil || slices.Contains(quietReaders, name)
}

// writing is what a step may write on the controller.
type writing struct {
	paths []string
	// anywhere is set if that is not known.
	anywhere bool
}

func (w *writing) any() bool { return w.anywhere || len(w.paths) > 0 }

// covers reports whether a path is, holds or lies in one that is known to be written.
func (w *writing) covers(path string) bool {
	holds := func(folder, path string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
	}
	return slices.ContainsFunc(w.paths, func(written string) bool { return holds(written, path) || holds(path, written) })
}

func (p *planner) writes(s *step) *writing {
	if s.writes != nil {
		return s.writes
	}
	s.writes = &writing{}
	if !s.changesController() {
		return s.writes
	}
	params := fileWriters[s.native()]
	s.writes.anywhere = params == nil
	for _, param := range params {
		if path := knownPart(p.sketch(s, s.argument(param))); path != "" {
			s.writes.paths = append(s.writes.paths, p.absolute(path))
		} else {
			s.writes.anywhere = true
		}
	}
	return s.writes
}

// knownPart returns the folders of a sketched path up to its first gap or wildcard.
func knownPart(path string) string {
	for _, unknown := range []string{gap, "\n", "$", "*", "?", "["} {
		if before, _, found := strings.Cut(path, unknown); found {
			path = before[:strings.LastIndexByte(before, '/')+1]
		}
	}
	return path
}

func (p *planner) absolute(path string) string {
	path = pypath.ExpandUser(path, pypath.Home)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Play.Dir, path)
	}
	return pypath.Real(path)
}

// locate returns where a task finds a file of the controller's, or else where it would be beside the playbook.
func (p *planner) locate(task *playbook.Task, subfolder, name string) string {
	if scope, err := p.Play.TaskScope(p.Hosts[0], task); err == nil {
		if path, err := scope.Templar().FindFile(subfolder, name); err == nil {
			name = path
		}
	}
	return p.absolute(name)
}

// seesWrites says how a step that stays could tell that a later one has written on the controller ahead of it, or returns "".
func (p *planner) seesWrites(s *step, written *writing) string {
	if !written.any() {
		return ""
	}
	reads := p.reads(s)
	switch {
	case s.Task.Kind == playbook.RunsModule && s.where != onHosts && !s.Task.Module.Spec.Has(modspec.NoConnection):
		return "the controller"
	case reads.looks != "":
		return "the controller's files, through " + reads.looks
	}
	for _, path := range reads.files {
		if written.anywhere || written.covers(path) {
			return path
		}
	}
	if param := senders[s.native()]; param != "" {
		// An installer that does not say where it writes is taken to leave the files of the playbook and its roles alone.
		name := knownPart(p.sketch(s, s.argument(param)))
		if name != "" && (written.anywhere && filepath.IsAbs(name) || written.covers(p.locate(s.Task, sourceFolder(s), name))) {
			return name
		}
	}
	return ""
}

func sourceFolder(s *step) string {
	if s.native() == "template" {
		return "templates"
	}
	return "files"
}

// rewriter returns a step before the index that may update a file which the planner has read, or nil.
func (p *planner) rewriter(before int, path string) *step {
	for _, s := range p.writers {
		if s.index < before && (s.install && p.writes(s).anywhere || p.writes(s).covers(path)) {
			return s
		}
	}
	return nil
}

// remotes finds the host in scheme://user@host/path and in user@host:path.
var remotes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:://|^|[\s'"])(?:[^\s/@]+@)?([\w.-]+):|://(?:[^\s/@]+@)?([\w.-]+)/`)
})

// fetchesFromHost returns the host of the batch that an install names as its source, or "".
func (p *planner) fetchesFromHost(s *step) string {
	if !s.install {
		return ""
	}
	for _, found := range remotes().FindAllStringSubmatch(p.sketch(s, s.Task.Args.At("repo"))+" "+p.commandLine(s), -1) {
		name := found[1] + found[2]
		for _, host := range p.Hosts {
			scope, err := p.Play.Scope(host, s.Task.Context)
			if err != nil {
				continue
			}
			if address, _ := scope.Defined("ansible_host"); host.Name == name || value.Str(address) == name {
				return host.Name
			}
		}
	}
	return ""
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
	return s.Task.Module.Spec.Name == "synchronize" && s.Task.ArgSets == nil && s.Task.ModuleDefaults == nil && (mode == nil || mode == "push")
}

func (s *step) guards() bool {
	action := s.Task.MetaAction()
	return s.Task.Module.Spec.Has(modspec.Guard) || strings.HasPrefix(action, "end_") || value.HasMarkers(action)
}
