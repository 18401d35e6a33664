package puppet

import (
	"path"
	"slices"
	"strings"
)

// declarations finds the line of a resource that has none, because another generated it.
type declarations struct {
	folders map[string]*status
	// byTitle and byTags hold the resources that have a line. Those of one kind and tags are nil unless they share it.
	byTitle map[titleKey]*status
	byTags  map[kind]map[string]*status
}

// kind is a type, as its tag spells it, in one class or defined resource.
type kind struct{ container, typeTag string }

type titleKey struct {
	kind
	title string
}

func (s *status) kindFor(typeTag string) kind {
	return kind{strings.Join(s.Containers[:max(len(s.Containers)-1, 0)], "/"), typeTag}
}

func newDeclarations(all statuses) declarations {
	d := declarations{folders: map[string]*status{}, byTitle: map[titleKey]*status{}, byTags: map[kind]map[string]*status{}}
	for i := range all {
		if all[i].Line > 0 {
			d.add(&all[i])
		}
	}
	return d
}

func (d declarations) add(s *status) {
	if s.Type == "File" || s.Type == "Tidy" {
		d.folders[path.Clean(s.Title)] = s
	}
	own := s.kindFor(strings.ToLower(s.Type))
	d.byTitle[titleKey{own, s.Title}] = s
	if d.byTags[own] == nil {
		d.byTags[own] = map[string]*status{}
	}
	tags := strings.Join(s.Tags, " ")
	other, taken := d.byTags[own][tags]
	if taken && (other == nil || other.File != s.File || other.Line != s.Line) {
		s = nil
	}
	d.byTags[own][tags] = s
}

// of is the resource itself, or the one that generated it if the report leaves no doubt.
func (d declarations) of(s *status) *status {
	if s.Line > 0 {
		return s
	}
	if generator := d.generator(s); generator != nil {
		return generator
	}
	// `recurse`, `purge` or `tidy` came upon the file.
	for name := s.Title; s.Type == "File" && name != path.Dir(name); name = path.Dir(name) {
		if folder := d.folders[path.Dir(name)]; folder != nil {
			return folder
		}
	}
	return s
}

// generator goes by what Puppet gives a generated resource: its generator's container, and all its tags, of which one is its type.
func (d declarations) generator(s *status) *status {
	var candidates []*status
	for _, tag := range s.Tags {
		if strings.EqualFold(tag, s.Type) {
			continue
		}
		other := s.kindFor(tag)
		if namesake := d.byTitle[titleKey{other, s.Title}]; namesake != nil && s.hasAll(namesake.Tags) {
			return namesake
		}
		for tags, declared := range d.byTags[other] {
			if s.hasAll(strings.Fields(tags)) {
				candidates = append(candidates, declared)
			}
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

func (s *status) hasAll(tags []string) bool {
	return !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(s.Tags, tag) })
}
