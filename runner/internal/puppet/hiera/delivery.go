package hiera

import (
	"errors"
	"os"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/puppet/eyaml"
)

// A delivery gathers one host's files, once its answers are known.
type delivery struct {
	*Plan
	answers answers
	files   map[string][]byte
	table   *table
}

// reads returns the files that a source reads on this host, and those that a manifest could make it read.
func (d *delivery) reads(s source) (surely, perhaps []match) {
	surely = s.resolve(d.answers, "")
	if d.answers.settle(s) {
		return surely, nil
	}
	return surely, slices.DeleteFunc(s.resolve(d.answers, unknown), func(m match) bool { return slices.Contains(surely, m) })
}

func (d *delivery) addRepoData(h *hierarchy) error {
	for _, s := range h.sources {
		reached := d.survey.reaches[s.sourceID]
		if len(reached.private) == 0 && !reached.sealed {
			continue
		}
		surely, perhaps := d.reads(s)
		for _, m := range surely {
			sealed, err := d.addRepoFile(s, m)
			if err != nil {
				return err
			}
			if err := d.decrypt(h, s, m, sealed, d.repo.shown(m.name)); err != nil {
				return err
			}
			d.noteOverlap(h, s, m, sealed)
		}
		for _, m := range perhaps {
			if d.survey.vaulted[m.name] {
				continue
			}
			sealed, err := d.addRepoFile(s, m)
			if err != nil {
				return err
			}
			d.noteOverlap(h, s, m, sealed)
		}
	}
	if d.rewritten[h.name] == nil {
		return nil
	}
	content, err := writeConfig(h.levels, d.guarded)
	d.files[match{d.repo.tree, h.name}.onHost()] = content
	return err
}

// addRepoFile adds a file unless every host gets it, and returns its eyaml values.
func (d *delivery) addRepoFile(s source, m match) ([]sealedValue, error) {
	switch {
	case d.survey.vaulted[m.name] && s.level.backend.isKnown():
		data, err := d.readBridgeFile(m, s.level.backend, true)
		if err != nil {
			return nil, err
		}
		d.files[m.onHost()] = data.content
		return data.sealed, nil
	case d.survey.isPrivate(m.name) && !d.isSent(m):
		content, err := os.ReadFile(m.path())
		if err != nil {
			return nil, err
		}
		d.files[m.onHost()] = content
	}
	return d.survey.sealed[m.name], nil
}

func (d *delivery) addRecoded() {
	for name, content := range d.survey.recoded {
		onHost := match{d.repo.tree, name}.onHost()
		if _, isOwn := d.files[onHost]; isOwn || !d.survey.nodeFiles[name] {
			d.files[onHost] = content
		}
	}
}

// decrypt puts a file's values into the host's table, and fails on one that nothing can decrypt.
func (d *delivery) decrypt(h *hierarchy, s source, m match, values []sealedValue, shown string) error {
	if !s.level.backend.isKnown() {
		return nil
	}
	for _, sealed := range values {
		plain, err := d.keys.Decrypt(sealed.value)
		if err == nil {
			d.addSecret(plain)
			d.table.add(sealed.value, plain)
			continue
		}
		// The host may not use this module at all. If it does, the guard fails.
		if h.layer == moduleLayer {
			continue
		}
		hostMayDecrypt := s.level.backend.isEyaml() || d.eyamlReadsToo(h, s, m)
		if hostMayDecrypt && !errors.Is(err, eyaml.ErrDamaged) {
			continue
		}
		problem := diag.Errorf(diag.Pos{File: shown, Line: sealed.line}, "an eyaml value cannot be decrypted: %w", err)
		if !errors.Is(err, eyaml.ErrDamaged) {
			problem.Hint = "A host uses a key of its own only in a level with `lookup_key: eyaml_lookup_key`."
		}
		return problem
	}
	return nil
}

// eyamlReadsToo reports whether a level of eyaml's reads a file whenever s does.
func (d *delivery) eyamlReadsToo(h *hierarchy, s source, m match) bool {
	byName := func(variable string) string { return unknown + variable + unknown }
	return slices.ContainsFunc(h.sources, func(other source) bool {
		if !other.level.backend.isEyaml() || other.tree != s.tree {
			return false
		}
		isTwin := other.pattern(byName) == s.pattern(byName) && other.list == s.list
		return isTwin || slices.Contains(other.resolve(d.answers, ""), m)
	})
}

func (d *delivery) noteOverlap(h *hierarchy, s source, m match, values []sealedValue) {
	if len(values) > 0 && s.level.backend.isPlain() && d.eyamlReadsToo(h, s, m) {
		d.table.ReadByEyaml[m.onHost()] = true
	}
}
