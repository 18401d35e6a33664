package hiera

import (
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
)

// A template is the text of a datadir, a path or a glob, cut at its variables.
type template []piece

// A piece is text, or else a variable.
type piece struct {
	text, variable string
	// written is the variable as hiera.yaml spells it.
	written string
	// isEnvironment marks text that has been filled in for a variable.
	isEnvironment bool
}

func (p piece) isTopScope() bool { return strings.HasPrefix(strings.TrimLeft(p.written, `"' `), "::") }

func (p piece) interpolation() string { return "%{" + p.written + "}" }

func (t template) fill(variable func(piece) string) string {
	var out strings.Builder
	for _, p := range t {
		if p.variable != "" {
			out.WriteString(variable(p))
		}
		out.WriteString(p.text)
	}
	return out.String()
}

var interpolation = once.Regexp(`%\{([^}]*)\}`)

func parseTemplate(text string) (template, error) {
	var parsed template
	end := 0
	for _, at := range interpolation().FindAllStringSubmatchIndex(text, -1) {
		variable, err := parseVariable(text[at[2]:at[3]])
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, piece{text: text[end:at[0]]}, piece{variable: variable, written: text[at[2]:at[3]]})
		end = at[1]
	}
	return append(parsed, piece{text: text[end:]}), nil
}

// A source is one path or glob of a level.
type source struct {
	sourceID
	tree *tree
	// folder is the datadir, from the root of the tree.
	folder, location template
	// list and item are the first two words of mapped_paths.
	list, item string
}

type sourceID struct {
	level *level
	// index is the source's place among the level's locations.
	index int
}

// sourcesOf returns the level's sources. An absolute path is none: it means a file of the host's.
func sourcesOf(l *level, t *tree, folder, environment string) []source {
	var sources []source
	for i, location := range l.locations {
		if path.IsAbs(location) {
			continue
		}
		s := source{sourceID: sourceID{l, i}, tree: t, folder: inEnvironment(folder, environment), location: inEnvironment(location, environment)}
		if l.mapped != nil {
			s.list, s.item = normalize(l.mapped[0]), l.mapped[1]
		}
		sources = append(sources, s)
	}
	return sources
}

// variablePieces returns the variables whose values decide which files the source reads.
func (s source) variablePieces() []piece {
	var found []piece
	for _, p := range slices.Concat(s.folder, s.location) {
		if p.variable != "" && rootOf(p.variable) != s.item {
			found = append(found, p)
		}
	}
	if s.list != "" {
		found = append(found, piece{variable: s.list, written: s.level.mapped[0]})
	}
	return found
}

func (s source) variables() []string {
	var found []string
	for _, p := range s.variablePieces() {
		found = append(found, p.variable)
	}
	return found
}

// hasChoice reports whether a variable decides among files that exist.
func (s source) hasChoice() bool {
	return len(s.variables()) > 0 && (s.tree.hasMatch(s.anyHost()) || s.tree.hasMatch(s.reach()))
}

// perNode reports whether the source has one of the host's names in it.
func (s source) perNode() bool {
	return slices.ContainsFunc(s.variables(), func(variable string) bool {
		_, isName := IsName(variable)
		return isName
	})
}

// pattern returns the source as a glob, with each variable replaced by what fill makes of it.
func (s source) pattern(fill func(variable string) string) string {
	location := s.expand(s.location, fill)
	if path.IsAbs(location) {
		return nothing
	}
	return path.Join(".", s.expand(s.folder, fill), location)
}

func (s source) expand(t template, fill func(variable string) string) string {
	var out strings.Builder
	for _, p := range t {
		switch {
		case p.variable != "":
			out.WriteString(fill(p.variable))
		case s.level.isGlob:
			out.WriteString(p.text)
		default:
			out.WriteString(literal(p.text))
		}
	}
	return out.String()
}

// anyHost is the pattern for any values, each of which is taken to stay within one folder's name.
func (s source) anyHost() string {
	return s.pattern(func(string) string { return unknown })
}

// reach is a pattern that also covers values with slashes in them, such as the role "db/primary".
func (s source) reach() string {
	pattern := s.anyHost()
	if !strings.Contains(pattern, unknown) {
		return pattern
	}
	ending := pattern[strings.LastIndexAny(pattern, unknown+"/")+1:]
	if strings.Count(ending, "{") != strings.Count(ending, "}") {
		ending = ""
	}
	return path.Join(fixedFolder(pattern), "**", unknown+ending)
}

// resolve returns the files that the source reads on a host. A variable that only a manifest can set
// is replaced by unset: "" gives the files that it reads until then, and unknown those that it may come to read.
func (s source) resolve(a answers, unset string) []match {
	turns := []answers{nil}
	_, listIsFinal := a.lookup(s.list)
	if s.list != "" && listIsFinal {
		turns = a.mapped(s.list, s.item)
	}
	var found []match
	for _, turn := range turns {
		pattern := s.pattern(func(variable string) string {
			text, final := a.lookup(variable)
			if rootOf(variable) == s.item {
				text, final = turn[variable], listIsFinal
			}
			if !final {
				return unset
			}
			return answered(text)
		})
		found = append(found, s.tree.glob(pattern)...)
	}
	return found
}

// answered puts a host's answer into a pattern. It is never a wildcard, and never climbs out of its level's folder.
func answered(text string) string {
	if strings.Contains(text, unknown) || strings.Contains(text, "..") || text == "." {
		return nothing
	}
	return literal(text)
}
