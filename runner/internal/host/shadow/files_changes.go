package shadow

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// comparison finds the net changes of a request, by looking at each path that it touched as that was and as it is.
type comparison struct {
	*files
	compared map[string]bool
	// removed are the paths whose change stands for all that was below them.
	removed       map[string]bool
	users, groups []host.Account
	found         []wire.Change
}

func (f *files) changes() []wire.Change {
	c := &comparison{files: f, compared: map[string]bool{}, removed: map[string]bool{}}
	for _, path := range sortedKeys(f.journal.paths) {
		c.compare(path, f.journal.paths[path])
	}
	slices.SortFunc(c.found, func(a, b wire.Change) int { return strings.Compare(a.Name, b.Name) })
	return c.found
}

// formerly does work on the tree as it was before the request.
func formerly[T any](f *files, work func() T) T {
	f.past = true
	defer func() { f.past = false }()
	return work()
}

// exactly returns what has a path with no link in it, or nil.
func (f *files) exactly(path string) *place {
	if at := f.peek(path, keepName); at.exists() && at.path == path {
		return at
	}
	return nil
}

func (c *comparison) compare(path string, listed bool) {
	if c.compared[path] || c.wasInRemoved(path) {
		return
	}
	c.compared[path] = true
	before, after := formerly(c.files, func() *place { return c.exactly(path) }), c.exactly(path)
	if before == nil && after == nil {
		if !c.view.wrote[path] {
			delete(c.view.looked, path) // a temporary file
		}
		return
	}
	if after == nil && c.isObscured(path) {
		return
	}
	change, differs := c.changeOf(path, before, after)
	sameNode := before != nil && after != nil && before.id() == after.id()
	if differs || !sameNode {
		c.view.noteWrote(path)
	}
	if before == nil || after == nil {
		c.view.noteWrote(joinPath(filepath.Dir(path), ""))
	}
	if differs && listed {
		c.found = append(c.found, change)
	}
	if after == nil || !after.isDir() {
		c.removed[path] = true
	} else if !sameNode && (before != nil || after.isMade()) {
		c.compareInside(before, after, listed)
	}
}

// wasInRemoved also notes such a path as written, for a request that has looked at it alone.
func (c *comparison) wasInRemoved(path string) bool {
	for folder := filepath.Dir(path); folder != "/"; folder = filepath.Dir(folder) {
		if c.removed[folder] {
			c.view.noteWrote(path)
			return true
		}
	}
	return false
}

// compareInside covers what came or went with a folder, under paths that the request may never have named.
func (c *comparison) compareInside(before, after *place, listed bool) {
	names, _ := c.namesIn(after) // what cannot be listed is not
	if before != nil && before.isDir() {
		names = append(names, formerly(c.files, func() []string {
			former, _ := c.namesIn(before)
			return former
		})...)
	}
	for _, name := range names {
		path := joinPath(after.path, name)
		if _, touched := c.journal.paths[path]; !touched {
			c.compare(path, listed)
		}
	}
}

func (c *comparison) changeOf(path string, before, after *place) (change wire.Change, differs bool) {
	old := formerly(c.files, func() fileState { return c.stateOf(before, after) })
	current := c.stateOf(after, before)
	change = wire.Change{Change: event.Change{Name: path, Kind: current.kind}, Before: old.digest(), After: current.digest()}
	switch {
	case before == nil:
		change.Action, change.Detail, change.Incidental = event.Add, c.describe(current), after.incidental()
	case after == nil:
		change.Action, change.Kind, change.Incidental = event.Remove, old.kind, before.incidental()
	default:
		change.Action, change.Detail, change.Incidental = event.Modify, c.contrast(old, current), after.incidental()
		if change.Detail == "" {
			change.Detail = c.lesserChange(before, after)
		}
		return change, change.Detail != ""
	}
	return change, true
}

// lesserChange names the difference between two files of one state, or is empty if there is none.
func (c *comparison) lesserChange(before, after *place) string {
	oldAccessed, oldModified, _ := timesOf(&before.Stat)
	accessed, modified, _ := timesOf(&after.Stat)
	switch {
	case before.id() != after.id() && !after.isDir() && after.Stat.Nlink > 1:
		return "hard link"
	case before.id() != after.id():
		return "times"
	case after.isDir() && !c.journal.timed[after.id()]:
		return ""
	case *oldAccessed != *accessed || *oldModified != *modified:
		return "times"
	}
	return ""
}
