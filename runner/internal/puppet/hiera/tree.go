package hiera

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// A tree is a folder on the bridge whose files go to hosts.
type tree struct {
	// dir has no symbolic link in it.
	dir string
	// onHost is the folder's place in a release.
	onHost string
	// keepsLinks is set for a snapshot, whose links arrive as links. Those on the bridge arrive as the files they lead to.
	keepsLinks bool
}

// A match is the name, from the root of its tree, under which a file's content arrives on the host.
type match struct {
	tree *tree
	name string
}

func (m match) path() string   { return filepath.Join(m.tree.dir, filepath.FromSlash(m.name)) }
func (m match) onHost() string { return path.Join(m.tree.onHost, m.name) }

func (t *tree) glob(pattern string) []match {
	return slices.SortedFunc(t.matches(pattern), func(a, b match) int { return strings.Compare(a.name, b.name) })
}

func (t *tree) hasMatch(pattern string) bool {
	for range t.matches(pattern) {
		return true
	}
	return false
}

// matches yields the files that pattern matches. It reads only the folders that a wildcard makes it read.
func (t *tree) matches(pattern string) iter.Seq[match] {
	return func(yield func(match) bool) {
		for _, alternative := range alternatives(pattern) {
			if !filepath.IsLocal(strings.ReplaceAll(alternative, unknown, "*")) || strings.Contains(alternative, nothing) {
				continue
			}
			if !t.descend(".", strings.Split(alternative, "/"), yield) {
				return
			}
		}
	}
}

// descend returns false once yield has.
func (t *tree) descend(name string, segments []string, yield func(match) bool) bool {
	if len(segments) == 0 {
		arrives, isFile := t.file(name)
		return !isFile || yield(match{t, arrives})
	}
	segment, rest := segments[0], segments[1:]
	if !strings.ContainsAny(segment, wildcards) {
		return t.descend(path.Join(name, segment), rest, yield)
	}
	recursive := segment == "**" && len(rest) > 0
	if recursive {
		if !t.descend(name, rest, yield) {
			return false
		}
		rest = segments
	}
	for entry := range entriesOf(filepath.Join(t.dir, name)) {
		if recursive && !entry.IsDir() || !matchesName(segment, entry.Name()) {
			continue
		}
		if !t.descend(path.Join(name, entry.Name()), rest, yield) {
			return false
		}
	}
	return true
}

// entriesOf reads a folder a part at a time, since each host may look for one file among those of all hosts.
// As for Puppet, what cannot be listed has no files.
func entriesOf(name string) iter.Seq[os.DirEntry] {
	return func(yield func(os.DirEntry) bool) {
		if !pypath.IsDir(name) {
			return
		}
		folder, err := os.Open(name)
		if err != nil {
			return
		}
		defer folder.Close()
		for err == nil {
			var entries []os.DirEntry
			entries, err = folder.ReadDir(32)
			for _, entry := range entries {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// file returns the name under which a file arrives. A file that may not be looked at counts, so that reading it says why.
func (t *tree) file(name string) (arrives string, isFile bool) {
	info, err := os.Stat(filepath.Join(t.dir, name))
	if err != nil {
		return name, os.IsPermission(err)
	}
	if !info.Mode().IsRegular() {
		return "", false
	}
	return t.follow(name)
}

// follow resolves the links in name, if they arrive as links. One that leaves a snapshot means a file of the host's.
func (t *tree) follow(name string) (target string, inside bool) {
	if !t.keepsLinks {
		return name, true
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(t.dir, name))
	if err != nil {
		return "", false
	}
	return within(t.dir, resolved)
}

// within returns name relative to dir, and whether it is dir or lies in it.
func within(dir, name string) (string, bool) {
	relative, err := filepath.Rel(dir, name)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
