package deploy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"hoist/runner/internal/puppet/filestore"
)

// A record is what the cache knows of a snapshot.
type record struct {
	// Fingerprint shows an edit, and the empty files that a power cut leaves.
	Fingerprint string `json:"fingerprint"`
	// Uses lists the mirrors and releases that it was made from, by their last names.
	Uses []string `json:"uses"`
	// Warnings hold for as long as it is used.
	Warnings []string `json:"warnings,omitempty"`
}

func (c *cache) recordFile(id string) string { return c.path(recordsDir, id+".json") }

// id names all that decides a snapshot's content.
func (p *plan) id() string {
	digest := sha256.New()
	fmt.Fprintf(digest, "1 %q %q\n", p.environment, p.deployInfo())
	for _, part := range p.parts {
		if part.installs() {
			fmt.Fprintf(digest, "%q %s %s %t %t\n", part.Path(), part.commit, part.release.SHA256, part.ExcludeSpec, part.fromVariable)
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

func (p *plan) uses() []string {
	names := []string{filepath.Base(p.control.Dir)}
	for _, part := range p.parts {
		if part.commit != "" {
			names = append(names, filepath.Base(part.mirror.Dir))
		} else if part.installs() {
			names = append(names, filepath.Base(part.release.Dir))
		}
	}
	return names
}

// snapshot returns a plan's snapshot, which it makes unless the cache has it whole.
func (d *deployment) snapshot(ctx context.Context, p *plan) (Snapshot, error) {
	id := p.id()
	snapshot := Snapshot{Dir: d.cache.path(snapshotsDir, id), Environment: p.environment, Commit: p.revision.Commit, ModuleDir: p.moduleDir}
	var known record
	err := readJSON(d.cache.recordFile(id), &known)
	found, walkErr := fingerprint(snapshot.Dir)
	snapshot.Made = err != nil || walkErr != nil || found != known.Fingerprint
	if snapshot.Made {
		if err == nil && walkErr == nil {
			d.warnf("the snapshot %s was changed since it was made, so it is made again", snapshot.Dir)
		}
		known, err = d.make(ctx, p, snapshot)
	} else {
		err = d.check(p, snapshot)
	}
	if err != nil {
		return snapshot, err
	}
	for _, warning := range known.Warnings {
		d.warnf("%s", warning)
	}
	// The same commits may now come from another URL.
	uses := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Uses, p.uses()))))
	if snapshot.Made || !slices.Equal(uses, known.Uses) {
		known.Uses = uses
		err = writeJSON(d.cache.recordFile(id), known)
	}
	return snapshot, errors.Join(err, Touch(snapshot.Dir))
}

func (d *deployment) check(p *plan, snapshot Snapshot) error {
	if d.options.Check == nil {
		return nil
	}
	return d.options.Check(p.source, snapshot)
}

func (d *deployment) make(ctx context.Context, p *plan, snapshot Snapshot) (made record, err error) {
	draft := snapshot
	draft.Dir = filepath.Join(d.cache.scratch, "draft-"+filepath.Base(snapshot.Dir))
	defer func() { d.cache.freed = d.cache.freed || err != nil }()
	if err := filestore.Mkdir(draft.Dir); err != nil {
		return made, err
	}
	b := builder{deployment: d, plan: p, root: filepath.Join(draft.Dir, p.environment)}
	if err := b.build(ctx); err != nil {
		return made, err
	}
	if err := d.check(p, draft); err != nil {
		return made, err
	}
	made = b.record
	slices.Sort(made.Warnings)
	made.Fingerprint, err = fingerprint(draft.Dir)
	if err != nil {
		return made, err
	}
	if _, err := os.Lstat(snapshot.Dir); err == nil {
		if err := d.cache.discard(snapshot.Dir); err != nil {
			return made, err
		}
	}
	return made, os.Rename(draft.Dir, snapshot.Dir)
}

// fingerprint sums up the names, modes, sizes and times of the files under dir. It reads none of them.
func fingerprint(dir string) (string, error) {
	digest := sha256.New()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		fmt.Fprintf(digest, "%s\x00", path[len(dir):])
		if entry.IsDir() {
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintf(digest, "%d %d %d\x00", info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return hex.EncodeToString(digest.Sum(nil)), err
}
