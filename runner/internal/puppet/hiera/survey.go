package hiera

import (
	"os"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/lang/yaml"
)

// A survey is what is true of a repo for every host.
type survey struct {
	// hierarchies are the global layer's part in the repo, the environment's and its modules'.
	hierarchies []*hierarchy
	// nodeFiles are those that only a level with one of a host's names can match.
	nodeFiles map[string]bool
	// nodeFolders hold nothing else, and their names may be nodes' too.
	nodeFolders map[string]bool
	// vaulted are vault-encrypted, or have such values. Only a host that reads one gets it, and then decrypted.
	vaulted map[string]bool
	sealed  map[string][]sealedValue
	// recoded are the files with a byte order mark, without it. Puppet would read only their first key.
	recoded map[string][]byte
	reaches map[sourceID]reach
	// elsewhere is what a source comes to reach where a manifest hides $environment.
	elsewhere map[sourceID]reach
}

// A reach says what is among the files that a source could read on some host.
type reach struct {
	// private are those that not every host gets. namesPrivate is set if one needs no value with a slash in it.
	private                             []match
	namesPrivate, sealed, missedByEyaml bool
}

func (s *survey) isPrivate(name string) bool { return s.nodeFiles[name] || s.vaulted[name] }

func (r reach) with(values []sealedValue) reach {
	for _, v := range values {
		r.sealed = true
		r.missedByEyaml = r.missedByEyaml || v.missedByEyaml
	}
	return r
}

// survey also covers the levels that the global layer has in the repo. It makes them the survey's own, which hosts share.
func (r *Repo) survey(global *hierarchy, warn func(string)) (*survey, error) {
	if global.inRepo == nil {
		return r.surveys.Get("", func() (*survey, error) { return r.takeSurvey(warn) })
	}
	key, err := writeConfig(global.inRepo.levels, nil)
	if err != nil {
		return nil, err
	}
	s, err := r.surveys.Get(string(key), func() (*survey, error) { return r.takeSurvey(warn, global.inRepo) })
	if err != nil {
		return nil, err
	}
	for i, own := range global.inRepo.levels {
		global.levels[slices.Index(global.levels, own)] = s.hierarchies[0].levels[i]
	}
	return s, nil
}

func (r *Repo) takeSurvey(warn func(string), global ...*hierarchy) (*survey, error) {
	s := &survey{
		hierarchies: slices.Concat(global, []*hierarchy{r.own}, r.moduleHierarchies(".", 1, map[string]bool{".": true})),
		vaulted:     map[string]bool{},
		sealed:      map[string][]sealedValue{},
		recoded:     map[string][]byte{},
		reaches:     map[sourceID]reach{},
		elsewhere:   map[sourceID]reach{},
	}
	var sources []source
	for _, h := range s.hierarchies {
		sources = append(sources, h.sources...)
	}
	s.nodeFiles = r.nodeFiles(sources, warn)
	s.nodeFolders = r.nodeFolders(sources, s.nodeFiles)
	// Only a known backend's files are scanned for vaults, and the user's own backend may read the same ones.
	isKnown := func(src source) bool { return src.level.backend.isKnown() }
	unscanned := slices.DeleteFunc(slices.Clone(sources), isKnown)
	for _, src := range slices.Concat(sources, unscanned) {
		var err error
		s.reaches[src.sourceID], err = s.reachOf(r.tree.glob(src.anyHost()), r.tree.glob(src.reach()), src.level.backend)
		if err != nil {
			return nil, err
		}
		s.elsewhere[src.sourceID], err = s.reachOf(src.elsewhere(), nil, src.level.backend)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// reachOf scans the files that a source names, and those that it needs a value with a slash for.
func (s *survey) reachOf(named, deeper []match, b backend) (reach, error) {
	var reached reach
	for i, m := range slices.Concat(named, deeper) {
		sealed, err := s.scan(m, b)
		if err != nil {
			return reach{}, err
		}
		if s.isPrivate(m.name) {
			reached.private = append(reached.private, m)
			reached.namesPrivate = reached.namesPrivate || i < len(named)
		}
		// A vault may hide eyaml values.
		reached.sealed = reached.sealed || s.vaulted[m.name]
		reached = reached.with(sealed)
	}
	return reached, nil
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
	text, err := yaml.DecodeText(content, m.name)
	switch {
	case err != nil:
		text = string(content)
	case hasVault(text, b):
		s.vaulted[m.name] = true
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

// hasVault also holds for a file that speaks of a vault and does not parse, whose hosts are then told the line.
func hasVault(text string, b backend) bool {
	if yaml.IsVault([]byte(text)) {
		return true
	}
	if !strings.Contains(text, "!vault") && !strings.Contains(text, "__ansible_vault") {
		return false
	}
	reader := &dataReader{decrypt: func([]byte) ([]byte, error) { return nil, errKeptBack }}
	_, err := reader.read([]byte(text), b)
	return err != nil
}
