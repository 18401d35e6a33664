package hiera

import (
	"path"
	"slices"
	"strings"
)

// inEnvironment parses text, which reading its level has checked, and fills in the environment if that is known.
func inEnvironment(text, environment string) template {
	parsed, _ := parseTemplate(text)
	for i, p := range parsed {
		if environment != "" && (p.variable == "environment" || p.variable == "server_facts.environment") {
			parsed[i] = piece{text: environment, written: p.written, isEnvironment: true}
		}
	}
	return parsed
}

// inAnyEnvironment returns the source with the environment as a variable again.
func (s source) inAnyEnvironment() source {
	reopen := func(t template) template {
		t = slices.Clone(t)
		for i, p := range t {
			if p.isEnvironment {
				t[i] = piece{variable: normalize(p.written), written: p.written}
			}
		}
		return t
	}
	s.folder, s.location = reopen(s.folder), reopen(s.location)
	return s
}

// environmentMayBeHidden reports whether a class's or a define's own $environment changes what the source reads.
func (s source) environmentMayBeHidden() bool {
	return slices.ContainsFunc(slices.Concat(s.folder, s.location), func(p piece) bool {
		return p.isEnvironment && !p.isTopScope() && normalize(p.written) == "environment"
	})
}

// elsewhere returns the files that a source reads only where a manifest hides $environment.
func (s source) elsewhere() []match {
	if !s.environmentMayBeHidden() {
		return nil
	}
	here := map[match]bool{}
	for _, m := range s.withSubfolders(s.anyHost()) {
		here[m] = true
	}
	found := s.withSubfolders(s.inAnyEnvironment().anyHost())
	return slices.DeleteFunc(found, func(m match) bool { return here[m] })
}

// withSubfolders also looks below the pattern's folder if the source has a variable in its file's name: a role may be "db/primary".
func (s source) withSubfolders(pattern string) []match {
	found := s.tree.glob(pattern)
	if !strings.Contains(path.Base(s.anyHost()), unknown) {
		return found
	}
	return append(found, s.tree.glob(path.Join(path.Dir(pattern), "*", "**", path.Base(pattern)))...)
}
