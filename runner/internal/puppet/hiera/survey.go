package hiera

import (
	"os"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/yamlx"
)

// A survey is what is true of a repo for every host.
type survey struct {
	// hierarchies are the environment's and its modules'.
	hierarchies []*hierarchy
	// nodeFiles are those that only a level with one of a host's names can match.
	nodeFiles map[string]bool
	sealed    map[string][]sealedValue
	// recoded are the files with a byte order mark, without it. Puppet would read only their first key.
	recoded map[string][]byte
	reaches map[*level]reach
}

// A reach says what is among the files that a level could read on some host.
type reach struct{ nodeFiles, sealed, missedByEyaml bool }

func (r reach) with(values []sealedValue) reach {
	for _, v := range values {
		r.sealed = true
		r.missedByEyaml = r.missedByEyaml || v.missedByEyaml
	}
	return r
}

func (r *Repo) takeSurvey() (*survey, error) {
	s := &survey{
		hierarchies: append([]*hierarchy{r.own}, r.moduleHierarchies(".", 1, map[string]bool{".": true})...),
		sealed:      map[string][]sealedValue{},
		recoded:     map[string][]byte{},
		reaches:     map[*level]reach{},
	}
	var sources []source
	for _, h := range s.hierarchies {
		sources = append(sources, h.sources...)
	}
	s.nodeFiles = r.nodeFiles(sources)
	for _, src := range sources {
		reached := s.reaches[src.level]
		for _, m := range slices.Concat(r.tree.glob(src.anyHost()), r.tree.glob(src.reach())) {
			sealed, err := s.scan(m, src.level.backend)
			if err != nil {
				return nil, err
			}
			reached.nodeFiles = reached.nodeFiles || s.nodeFiles[m.name]
			reached = reached.with(sealed)
		}
		s.reaches[src.level] = reached
	}
	return s, nil
}

// scan returns a file's encrypted values. What does not parse is left for Puppet to judge, if it comes to read it.
func (s *survey) scan(m match, b backend) ([]sealedValue, error) {
	if !b.isKnown() {
		return nil, nil
	}
	if sealed, scanned := s.sealed[m.name]; scanned {
		return sealed, nil
	}
	content, err := os.ReadFile(m.path())
	if err != nil {
		return nil, err
	}
	text, err := yamlx.DecodeText(content, m.name)
	switch {
	case err != nil:
		text = string(content)
	case text != string(content) && slices.Contains([]string{".yaml", ".yml", ".eyaml", ".json", ".conf"}, path.Ext(m.name)):
		s.recoded[m.name] = []byte(text)
	}
	var sealed []sealedValue
	if strings.Contains(text, "ENC[") {
		sealed = sealedInText(text)
		if data, err := (&dataReader{}).read(content, b); err == nil {
			sealed = data.sealed
		}
	}
	s.sealed[m.name] = sealed
	return sealed, nil
}
