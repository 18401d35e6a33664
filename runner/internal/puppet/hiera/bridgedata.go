package hiera

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/lang/yaml"
)

// errKeptBack is for a file that stays on the bridge, because only a manifest could say that it is this host's.
var errKeptBack = errors.New("only a manifest can say whether this host reads it")

// addBridgeData adds the global layer's files, and returns its guarded levels.
func (d *delivery) addBridgeData() (map[*level]bool, error) {
	reached := map[*level]reach{}
	note := func(s source, m match, data *dataFile) {
		reached[s.level] = reached[s.level].with(data.sealed)
		d.files[m.onHost()] = data.content
		d.noteOverlap(d.global, s, m, data.sealed)
	}

	own := map[match]bool{}
	for _, s := range d.global.sources {
		for _, m := range s.resolve(d.answers, "") {
			data, err := d.readBridgeFile(m, s.level.backend, true)
			if err != nil {
				return nil, err
			}
			if err := d.decrypt(d.global, s, m, data.sealed, m.path()); err != nil {
				return nil, err
			}
			own[m] = true
			note(s, m, data)
		}
	}

	guarded := map[*level]bool{}
	for _, s := range d.global.sources {
		for _, m := range d.mayRead(s) {
			var data *dataFile
			err := errKeptBack
			if own[m] || s.perNode() || !d.mayBeANodes(m) {
				data, err = d.readBridgeFile(m, s.level.backend, own[m])
			}
			switch {
			case errors.Is(err, errKeptBack) && s.level.backend.isKnown():
				d.files[m.onHost()] = []byte(noData)
				d.table.KeptBack[m.onHost()] = true
				guarded[s.level] = true
			case errors.Is(err, errKeptBack):
				return nil, fmt.Errorf("%s is not sent: %w. Make the variables of the level %q facts, with puppet_facts, and remove the manifest's own assignments", m.path(), errKeptBack, s.level.name)
			case err != nil:
				return nil, err
			default:
				note(s, m, data)
			}
		}
	}

	for _, l := range d.global.levels {
		if d.guarded[l] || d.needsGuard(l, reached[l]) {
			guarded[l] = true
		}
	}
	return guarded, nil
}

// listBridge returns the files in a source's reach, as they were when the first host asked.
func (r *Repo) listBridge(s source) []match {
	key := strings.Join([]string{s.tree.dir, s.tree.onHost, s.anyHost()}, nothing)
	listed, _ := r.bridgeListings.Get(key, func() ([]match, error) {
		return slices.Concat(s.tree.glob(s.anyHost()), s.tree.glob(s.reach())), nil
	})
	return listed
}

// listElsewhere is listBridge for the other environments' files.
func (r *Repo) listElsewhere(s source) []match {
	if !s.environmentMayBeHidden() {
		return nil
	}
	key := strings.Join([]string{s.tree.dir, s.tree.onHost, s.anyHost(), s.inAnyEnvironment().anyHost()}, nothing)
	listed, _ := r.bridgeListings.Get(key, func() ([]match, error) { return s.elsewhere(), nil })
	return listed
}

// mayRead returns the files that a manifest could make a source read.
// Below a folder of the level's own, those are the subfolders' too: a role may be "db/primary".
func (d *delivery) mayRead(s source) []match {
	_, perhaps := d.reads(s)
	perhaps = append(perhaps, d.hiddenFacts(s)...)
	variables := s.variables()
	hasFolder := fixedFolder(s.expand(s.location, func(string) string { return unknown })) != "."
	if len(variables) == 1 && !d.answers.settle(s) && hasFolder {
		return slices.Concat(perhaps, s.tree.glob(s.reach()))
	}
	return perhaps
}

func (d *delivery) mayBeANodes(m match) bool {
	return slices.ContainsFunc(d.global.sources, func(s source) bool {
		return s.tree == m.tree && s.perNode() && matchesPath(s.anyHost(), m.name)
	})
}

type dataKey struct {
	path       string
	sum        [sha256.Size]byte
	backend    backend
	openVaults bool
}

// readBridgeFile reads the file anew for each host, since a task may have written it, but parses each content once.
func (d *delivery) readBridgeFile(m match, b backend, openVaults bool) (*dataFile, error) {
	reader := &dataReader{file: m.path(), fromVault: yaml.IsVaultFile(m.path()), decrypt: d.bridge.Decrypt}
	switch {
	case !openVaults && reader.fromVault:
		return nil, errKeptBack
	case !openVaults:
		reader.decrypt = func([]byte) ([]byte, error) { return nil, errKeptBack }
	case reader.decrypt == nil:
		reader.decrypt = func([]byte) ([]byte, error) { return nil, errors.New("there is no vault password for this value") }
	}
	if m.tree == d.repo.tree {
		reader.file = d.repo.shown(m.name)
	}
	content, err := d.bridge.Read(m.path())
	if err != nil {
		return nil, err
	}
	key := dataKey{reader.file, sha256.Sum256(content), b, openVaults}
	data, err := d.repo.bridgeFiles.Get(key, func() (*dataFile, error) { return reader.read(content, b) })
	if err != nil {
		return nil, err
	}
	for _, plain := range data.secrets {
		d.addSecret(plain)
	}
	return data, nil
}
