package shadow

import "hoist/runner/internal/host"

func obscuredReason(path string) string { return "may make or change " + path }

// Obscure is host.Call.Obscure. Where the path's folders are missing, the step must make those too.
func (f *files) Obscure(path string) {
	defer f.lock()()
	for _, last := range []lastLink{followLink, keepName} {
		var reached *place
		at, err := (&walker{files: f, visit: func(at *place) { reached = at }}).resolve(path, last)
		if err == nil {
			reached = at.place
		}
		if reached != nil && !reached.obscured() && (err == nil || !reached.exists()) {
			f.obscure(reached)
		}
	}
}

func (f *files) obscure(at *place) {
	folder := at.parent
	if folder == nil {
		folder = at
	}
	f.view.noteWrote(at.path)
	f.view.noteWrote(joinPath(folder.path, ""))
	f.update(folder, func(n *node) { n.Varying |= folderVariance })
	f.setName(folder.id(), at.name, &binding{Obscured: true, ObscuredBy: f.view.preview.Step, Listed: at.exists() && at.parent != nil})
}

// isObscured reports whether a path is at or below one that is.
func (f *files) isObscured(path string) (obscured bool) {
	_, _ = (&walker{files: f, visit: func(at *place) { obscured = obscured || at.obscured() }}).resolve(path, keepName)
	return obscured
}

// removeObscured reports whether a place was obscured. Whatever was there is then known to be gone.
func (f *files) removeObscured(at *place) bool {
	if at == nil || at.parent == nil || !at.obscured() {
		return false
	}
	_ = f.blame(at.bound.ObscuredBy, obscuredReason(at.path))
	f.view.noteWrote(at.path)
	f.detach(at)
	return true
}

// VariesAt is host.Call.VariesAt.
func (f *files) VariesAt(path string, what host.Variance) {
	defer f.lock()()
	if at := f.peek(path, keepName); at.exists() {
		f.update(at, func(n *node) { n.Varying |= what })
	}
}

// ChangedUnder returns a path that the shadow has changed or obscured at, below or on the way to any of the paths, or "".
func (f *files) ChangedUnder(paths ...string) string {
	defer f.lock()()
	for _, path := range paths {
		if changed := f.changedUnder(path); changed != "" {
			return changed
		}
	}
	return ""
}

func (f *files) changedUnder(path string) (changed string) {
	var reached *place
	at, err := (&walker{files: f, visit: func(at *place) {
		reached = at
		if at.bound != nil && changed == "" {
			changed = at.path
		}
	}}).resolve(path, followLink)
	if err == nil {
		reached = at.place
	}
	if reached != nil {
		f.view.noteLooked(reached.path)
	}
	switch {
	case changed != "" || err != nil || !at.exists():
		return changed
	case at.Altered:
		return at.path
	case !at.isDir():
		return ""
	}
	f.view.noteLooked(joinPath(at.path, ""))
	return f.tree.firstChangeIn(at.path)
}

// firstChangeIn returns the least of the paths in a folder that differ from the disk's, or "".
func (t *tree) firstChangeIn(folder string) (first string) {
	if t.totals.nodesIn[folder] == 0 {
		return ""
	}
	consider := func(path string) {
		if first == "" || path < first {
			first = path
		}
	}
	for id, n := range t.nodes {
		if !atOrBelow(n.Path, folder) {
			continue
		}
		if n.Altered {
			consider(n.Path)
		}
		for name := range t.names[id] {
			consider(joinPath(n.Path, name))
		}
	}
	return first
}
