package prephase

import (
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// writing is what a step may write on the controller.
type writing struct {
	// paths are those that it is known to write, or that an installer is given.
	paths []string
	// anywhere is set if it may write others too.
	anywhere bool
}

func (w *writing) any() bool { return w.anywhere || len(w.paths) > 0 }

// covers reports whether a path is, holds or lies in one of those that are known.
func (w *writing) covers(path string) bool {
	return slices.ContainsFunc(w.paths, func(written string) bool { return holds(written, path) || holds(path, written) })
}

func holds(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func (p *planner) writes(s *step) *writing {
	if s.writes != nil {
		return s.writes
	}
	w := &writing{}
	s.writes = w
	params := fileWriters[s.native()]
	switch {
	case !s.changesController():
	case params == nil:
		w.anywhere = true
		if s.install {
			w.paths = p.installerPaths(s)
		}
	case s.native() == "known_hosts" && s.argument("path") == nil:
		w.paths = []string{p.absolute("~/.ssh/known_hosts")}
	default:
		for _, param := range params {
			for _, path := range p.sketches(s, s.argument(param)) {
				if known := knownPart(path); known != "" {
					w.paths = append(w.paths, p.absolute(known))
				} else {
					w.anywhere = true
				}
			}
		}
	}
	return w
}

// installerPaths takes each word of an installer's line for a path that it may write, and its working folder too.
// The playbook's own folder counts only for a pull, since every script starts there.
func (p *planner) installerPaths(s *step) (paths []string) {
	for _, chdir := range p.sketches(s, s.argument("chdir")) {
		folder := p.absolute(knownPart(chdir))
		for _, line := range p.commandLines(s) {
			words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n'\";&|=()<>", r) })
			pullsHere := slices.Contains(words, "pull") && !slices.Contains(words, "cd") && !slices.Contains(words, "-C")
			if pullsHere || !holds(folder, p.absolute("")) {
				paths = append(paths, folder)
			}
			for _, word := range words {
				if known := knownPart(word); known != "" {
					paths = append(paths, absoluteIn(folder, known))
				}
			}
		}
	}
	return paths
}

func (p *planner) absolute(path string) string { return absoluteIn(p.Play.Dir, path) }

func absoluteIn(folder, path string) string {
	path = pypath.ExpandUser(path, pypath.Home)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	return pypath.Real(path)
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
