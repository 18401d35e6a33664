package footprint

import (
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// Writes is what a step may write on the controller.
type Writes struct {
	// Paths are those that it is known to write, or that an installer is given.
	Paths []string
	// Anywhere is set if it may write others too.
	Anywhere bool
}

// Covers reports whether a path is, holds or lies in one of those that are known.
func (w *Writes) Covers(path string) bool {
	return slices.ContainsFunc(w.Paths, func(written string) bool { return holds(written, path) || holds(path, written) })
}

func holds(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// Writes returns what the step may write on the controller.
func (s *Step) Writes() *Writes {
	if s.writes != nil {
		return s.writes
	}
	s.writes = &Writes{}
	spec := native(s.Task)
	switch {
	case !s.ChangesController():
	case spec.Has(modspec.FilesOnly):
		for _, param := range spec.ParamsFor(modspec.Written) {
			s.addWritten(param)
		}
	case s.Installs:
		s.writes.Paths, s.writes.Anywhere = s.installerPaths(), true
	default:
		s.writes.Anywhere = true
	}
	return s.writes
}

func (s *Step) addWritten(param *modspec.Param) {
	given := param.In(s.Task.Args)
	if given == nil && param.HasDefault {
		given = param.Default
	}
	for _, path := range s.partialTexts(given) {
		if known := knownPart(path); known != "" {
			s.writes.Paths = append(s.writes.Paths, s.batch.Absolute(known))
		} else {
			s.writes.Anywhere = true
		}
	}
}

// KeepsToMachine reports whether the step is sure to touch nothing but the files and variables of the machine that runs it.
func (s *Step) KeepsToMachine() bool {
	task := s.Task
	if !native(task).Has(modspec.FilesOnly) || task.ArgSets != nil {
		return false
	}
	if task.Setting(playbook.DelegateFacts) != nil || argument(task, modspec.Command) != nil {
		return false
	}
	address := argument(task, modspec.URL)
	return address == nil || !slices.ContainsFunc(s.partialTexts(address), func(text string) bool {
		return strings.Contains(text, "://") || strings.HasPrefix(text, gap)
	})
}

// Updater returns a step before the index that may update a file or folder of the controller's, or nil.
func (b *Batch) Updater(before int, path string) *Step {
	for _, s := range b.writers {
		if s.Index < before && (s.Installs && s.Writes().Anywhere || s.Writes().Covers(path)) {
			return s
		}
	}
	return nil
}

// Absolute returns the real path that a name means to a task on the controller.
func (b *Batch) Absolute(path string) string { return absoluteIn(b.Play.Dir, path) }

func absoluteIn(folder, path string) string {
	path = pypath.ExpandUser(path, pypath.Home)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	return pypath.Real(path)
}
