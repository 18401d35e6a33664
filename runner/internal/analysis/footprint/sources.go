package footprint

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// source is a file of the controller's that a step reads.
type source struct {
	name string
	// paths are where it is or may come to be. With none, it may be anywhere.
	paths []string
	// own is set for one of a role's or the playbook's own files, which no installer changes without being told its place.
	own bool
}

// Sees names what the step reads of the writes on the controller, or returns "" if it could not tell that they were made.
func (s *Step) Sees(written *Writes) string {
	if !written.Anywhere && len(written.Paths) == 0 {
		return ""
	}
	reads := s.Reads()
	switch {
	case s.Task.Kind == playbook.RunsModule && s.Location != OnHosts && !s.Task.Module.Spec.Has(modspec.NoConnection):
		return "the controller"
	case reads.OtherFiles != "":
		return "the controller's files, through " + reads.OtherFiles
	}
	if s.sources == nil {
		s.sources = s.findSources()
	}
	for _, read := range slices.Concat(reads.files, s.sources) {
		if read.paths == nil || written.Anywhere && !read.own || slices.ContainsFunc(read.paths, written.Covers) {
			return read.name
		}
	}
	return ""
}

// findSources lists the files that the step's module reads, or is made of. The list is never nil.
func (s *Step) findSources() []source {
	sources := []source{}
	input := InputOf(s.Task)
	switch {
	case s.Task.Module.Foreign != nil:
		return append(sources, s.batch.search(s.Task, "library", "."))
	case input == nil:
		return sources
	case input.Name == nil:
		return append(sources, source{name: "a file that its other arguments name"})
	}
	for _, name := range s.partialTexts(input.Name) {
		if input.firstWord {
			name, _, _ = strings.Cut(name, " ")
		}
		if input.Subfolder == VarsFolder {
			sources = append(sources, s.batch.search(s.Task, VarsFolder, name))
		} else {
			sources = append(sources, s.sentFile(input.Subfolder, name))
		}
	}
	return sources
}

func (s *Step) sentFile(subfolder, name string) source {
	found := s.batch.search(s.Task, subfolder, name)
	if path, info := template.Locate(s.Task.SearchPath(s.batch.Play.Dir), subfolder, name); info != nil {
		found.own = !filepath.IsAbs(name) && strings.HasSuffix(path, "/"+subfolder+"/"+name)
		found.paths = append(found.paths, s.batch.linkTargets(path)...)
	}
	return found
}

// search lists every place where a task looks for a partial name: a new file in any of them may hide the one that is there now.
func (b *Batch) search(task *playbook.Task, subfolder, name string) source {
	found, known := source{name: strings.ReplaceAll(name, gap, "*")}, knownPart(name)
	switch {
	case known == "":
	case filepath.IsAbs(known) || known[0] == '~':
		found.paths = []string{b.Absolute(known)}
	case known == ".":
		found.name, found.own = "the folder "+subfolder, true
		for _, folder := range task.SearchPath(b.Play.Dir) {
			found.paths = append(found.paths, absoluteIn(folder, subfolder))
		}
	default:
		for _, folder := range task.SearchPath(b.Play.Dir) {
			found.paths = append(found.paths, absoluteIn(folder, filepath.Join(subfolder, known)), absoluteIn(folder, known))
		}
	}
	return found
}

// linkTargets lists where the links in a folder lead.
func (b *Batch) linkTargets(folder string) (targets []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			targets = append(targets, b.Absolute(path))
		}
		return nil
	})
	return targets
}
