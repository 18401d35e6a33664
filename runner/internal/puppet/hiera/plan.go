// Package hiera decides which Hiera data a host gets, from the control repo and from the bridge, and decrypts it.
//
// Data files keep their encrypted values. A host gets a table of the plain texts that are its own, and a Puppet
// function, the guard, which takes the place of each level's backend that could meet an encrypted value.
// So Puppet still resolves the hierarchy, and where the bridge could not foresee that, the lookup fails.
// Another function, the watch, fails a lookup that has come to lead to a file which the host was not sent.
package hiera

import (
	"maps"
	"slices"

	"hoist/runner/internal/puppet/eyaml"
)

// File is one of a host's own files.
type File struct {
	// Name is relative to the release folder.
	Name    string
	Content []byte
}

// Plan is what one host gets.
type Plan struct {
	repo   *Repo
	survey *survey
	bridge Bridge
	global *hierarchy
	keys   *eyaml.Keys
	secret func(plain string)
	// guarded are the repo's levels that are read through the guard.
	guarded map[*level]bool
	// rewritten are the repo's hierarchies that the host gets in another form, by name.
	rewritten map[string]*hierarchy
}

// NewPlan plans for one host. keys may be nil. secret is told each value that is decrypted.
func NewPlan(repo *Repo, bridge Bridge, keys *eyaml.Keys, secret func(plain string)) (*Plan, error) {
	global, err := bridge.hierarchy(repo)
	if err != nil {
		return nil, err
	}
	surveyed, err := repo.survey(global, bridge.Warn)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		repo: repo, survey: surveyed, bridge: bridge, global: global, keys: keys, secret: secret,
		guarded: map[*level]bool{}, rewritten: map[string]*hierarchy{},
	}
	for _, h := range surveyed.hierarchies {
		for _, s := range h.sources {
			if p.meetsSealed(s) || p.needsGuard(s.level, surveyed.elsewhere[s.sourceID]) {
				p.guarded[s.level] = true
			}
		}
		for _, l := range h.levels {
			// A level with only absolute paths has no source.
			if p.needsGuard(l, reach{}) {
				p.guarded[l] = true
			}
			if h.layer != globalLayer && (p.guarded[l] || h.mustRewrite) {
				p.rewritten[h.name] = h
			}
		}
	}
	return p, nil
}

func (p *Plan) needsGuard(l *level, r reach) bool {
	if l.backend.isEyaml() {
		// eyaml_lookup_key needs the gem even where nothing is encrypted.
		return p.keys != nil || r.missedByEyaml
	}
	return r.sealed
}

// meetsSealed reports whether a source of the repo's needs the guard in this environment.
func (p *Plan) meetsSealed(s source) bool { return p.needsGuard(s.level, p.survey.reaches[s.sourceID]) }

// Private reports whether a file or folder of the environment is left out of the code that all hosts share.
func (p *Plan) Private(name string) bool {
	return p.survey.isPrivate(name) || p.survey.nodeFolders[name] || p.rewritten[name] != nil || p.survey.recoded[name] != nil
}

// Questions returns the variables, as getvar takes them, whose values on the host decide what it gets.
func (p *Plan) Questions() []string {
	asked := map[string]bool{}
	ask := func(s source) {
		for _, variable := range s.variables() {
			if kind, isName := IsName(variable); isName {
				asked[kind.variable()] = true
			}
			if canAsk(variable) {
				asked[variable] = true
			}
		}
	}
	for _, h := range p.survey.hierarchies {
		judgesValues := p.keys != nil || slices.ContainsFunc(h.sources, p.meetsSealed)
		for _, s := range h.sources {
			reached := p.survey.reaches[s.sourceID]
			if len(reached.private) > 0 || reached.sealed && judgesValues {
				ask(s)
			}
		}
	}
	for _, s := range p.global.sources {
		if s.hasChoice() {
			ask(s)
		}
	}
	return slices.Sorted(maps.Keys(asked))
}

// Files returns the host's own files, sorted by name. An answer is a string, a number or a boolean as Puppet
// interpolates it, or a list as JSON. A variable that is undef has no answer.
func (p *Plan) Files(answers map[string]string) ([]File, error) {
	d := &delivery{Plan: p, answers: answers, files: map[string][]byte{}, table: newTable()}
	for _, h := range p.survey.hierarchies {
		if err := d.addRepoData(h); err != nil {
			return nil, err
		}
	}
	d.addRecoded()
	globalGuards, err := d.addBridgeData()
	if err != nil {
		return nil, err
	}
	watching := d.addWatches()
	d.files[configName], err = writeConfig(slices.Concat(watching, p.global.levels), globalGuards)
	if err != nil {
		return nil, err
	}
	if len(p.guarded)+len(globalGuards)+len(watching) > 0 {
		if err := d.table.addTo(d.files); err != nil {
			return nil, err
		}
	}

	var files []File
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		files = append(files, File{name, d.files[name]})
	}
	return files, nil
}

// ModulePath returns the folders, relative to the release, that Puppet's module path needs at its end.
// They need not exist: whether the bridge's data needs the guard is known only to Files.
func (p *Plan) ModulePath() []string {
	if len(p.guarded) == 0 && len(p.global.levels) == 0 && len(p.survey.nodeFiles)+len(p.survey.vaulted) == 0 {
		return nil
	}
	return []string{guardModulePath}
}
