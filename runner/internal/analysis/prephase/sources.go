package prephase

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// senders are the modules that read a file of the controller's wherever they run, each with the parameter that names it.
var senders = map[string]string{
	"assemble": "src", "copy": "src", "script": modspec.RawParams, "synchronize": "src", "template": "src", "unarchive": "src", "uri": "src",
}

// source is a file of the controller's that a step reads, other than through a template's plugins.
type source struct {
	name string
	// paths are where it is or may come to be. With none, it may be anywhere.
	paths []string
	// own is set for one of a role's or the playbook's own files, which no installer changes without being told its place.
	own bool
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
	for _, read := range slices.Concat(reads.files, p.sources(s)) {
		if read.paths == nil || written.anywhere && !read.own || slices.ContainsFunc(read.paths, written.covers) {
			return read.name
		}
	}
	return ""
}

// sources lists the files that a step sends, or that its module is made of.
func (p *planner) sources(s *step) []source {
	if s.sources != nil {
		return s.sources
	}
	s.sources = []source{}
	param := senders[s.native()]
	switch {
	case s.Task.Module.Foreign != nil:
		s.sources = append(s.sources, p.search(s.Task, "library", "."))
	case param == "":
	case s.argument(param) == nil && mayBeGiven(s.Task, param):
		s.sources = append(s.sources, source{name: "a file that its other arguments name"})
	case s.argument(param) != nil && s.Task.Args.At("remote_src") != true:
		for _, name := range p.sketches(s, s.argument(param)) {
			if s.native() == "script" {
				name, _, _ = strings.Cut(name, " ")
			}
			s.sources = append(s.sources, p.sent(s, name))
		}
	}
	return s.sources
}

// mayBeGiven reports whether a task may get a parameter that it does not write itself.
func mayBeGiven(task *playbook.Task, param string) bool {
	for _, defaults := range task.ModuleDefaults {
		for _, args := range defaults.All() {
			if written, plain := args.(*value.Map); !plain || written.Has(param) {
				return true
			}
		}
	}
	return task.ArgSets != nil
}

func (p *planner) sent(s *step, name string) source {
	subfolder := "files"
	if s.native() == "template" {
		subfolder = "templates"
	}
	found := p.search(s.Task, subfolder, name)
	if path, info := template.Locate(s.Task.SearchPath(p.Play.Dir), subfolder, name); info != nil {
		found.own = !filepath.IsAbs(name) && strings.HasSuffix(path, "/"+subfolder+"/"+name)
		found.paths = append(found.paths, p.linkedFrom(path)...)
	}
	return found
}

// search lists every place where a task looks for a sketched name: a new file in any of them may hide the one that is there now.
func (p *planner) search(task *playbook.Task, subfolder, name string) source {
	found, known := source{name: strings.ReplaceAll(name, gap, "*")}, knownPart(name)
	switch {
	case known == "":
	case filepath.IsAbs(known) || known[0] == '~':
		found.paths = []string{p.absolute(known)}
	case known == ".":
		found.name, found.own = "the folder "+subfolder, true
		for _, folder := range task.SearchPath(p.Play.Dir) {
			found.paths = append(found.paths, absoluteIn(folder, subfolder))
		}
	default:
		for _, folder := range task.SearchPath(p.Play.Dir) {
			found.paths = append(found.paths, absoluteIn(folder, filepath.Join(subfolder, known)), absoluteIn(folder, known))
		}
	}
	return found
}

// linkedFrom lists where the links in a folder lead.
func (p *planner) linkedFrom(folder string) (targets []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			targets = append(targets, p.absolute(path))
		}
		return nil
	})
	return targets
}
