package hiera

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Patterns are Ruby's globs, with two more marks that are in no file's name.
const (
	// unknown stands for a variable's value. Unlike two stars, two of them never cross folders.
	unknown = "\x00"
	// nothing makes a pattern match no file.
	nothing = "\x01\x02"
)

const (
	wildcards = `*?[]{}\` + unknown
	// maxAlternatives bounds what the braces of one glob expand to.
	maxAlternatives = 1024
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

// literal returns the pattern that matches text alone.
func literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(wildcards+",", text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// fixedFolder returns the folders of a pattern that come before its first wildcard.
func fixedFolder(pattern string) string {
	if at := strings.IndexAny(pattern, wildcards); at >= 0 {
		pattern = pattern[:at]
	}
	return path.Dir(pattern)
}

func (t *tree) glob(pattern string) []match { return slices.Collect(t.matches(pattern)) }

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
	// As for Puppet, what cannot be listed has no files.
	entries, _ := os.ReadDir(filepath.Join(t.dir, name))
	for _, entry := range entries {
		if recursive && !entry.IsDir() || !matchesName(segment, entry.Name()) {
			continue
		}
		if !t.descend(path.Join(name, entry.Name()), rest, yield) {
			return false
		}
	}
	return true
}

func matchesName(segment, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(segment, ".") {
		return false
	}
	segment = strings.ReplaceAll(segment, unknown, "*")
	segment = strings.ReplaceAll(segment, "[!", "[^")
	matched, _ := path.Match(segment, name)
	return matched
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

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// alternatives expands braces. It gives up, with more than maxAlternatives results, where there would be more.
func alternatives(pattern string) []string {
	cuts := firstBraces(pattern)
	if cuts == nil {
		return []string{pattern}
	}
	before, after := pattern[:cuts[0]], pattern[cuts[len(cuts)-1]+1:]
	var expanded []string
	for i := 1; i < len(cuts) && len(expanded) <= maxAlternatives; i++ {
		expanded = slices.Concat(expanded, alternatives(before+pattern[cuts[i-1]+1:cuts[i]]+after))
	}
	return expanded
}

// firstBraces returns where the first pair of braces opens, has its own commas, and closes.
func firstBraces(pattern string) []int {
	var cuts []int
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{' && depth == 0:
			cuts = []int{i}
			depth++
		case c == '{':
			depth++
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth == 1:
			return append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		}
	}
	return nil
}
