package bridge

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"hoist/runner/internal/module/fsutil"
	"hoist/runner/internal/module/tree"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/environment"
	"hoist/runner/internal/puppet/eyaml"
	"hoist/runner/internal/puppet/hiera"
)

// snapshot is an environment that has been read. It never changes, so all hosts share one reading.
type snapshot struct {
	dir     string
	entries []tree.Entry
	conf    *environment.Conf
	data    *hiera.Repo
}

// playInputs is what the hosts of a play share.
type playInputs struct {
	snapshots onceEach[*snapshot]
	keys      onceEach[*eyaml.Keys]
}

// onceEach works out one value for each key, however many hosts ask at once.
type onceEach[T any] struct{ results sync.Map }

func (o *onceEach[T]) of(key string, work func() (T, error)) (T, error) {
	stored, _ := o.results.LoadOrStore(key, sync.OnceValues(work))
	return stored.(func() (T, error))()
}

func (in *playInputs) snapshot(d deployed) (*snapshot, error) {
	if err := deploy.Touch(d.Snapshot); err != nil {
		return nil, fmt.Errorf("the snapshot has gone, perhaps pruned by another run (puppet_snapshot_grace_minutes): %w", err)
	}
	dir := filepath.Join(d.Snapshot, d.Environment)
	return in.snapshots.of(dir, func() (*snapshot, error) { return readSnapshot(dir, d.Environment) })
}

func readSnapshot(dir, name string) (s *snapshot, err error) {
	s = &snapshot{dir: dir}
	if s.conf, err = environment.Read(dir); err != nil {
		return nil, err
	}
	if s.data, err = hiera.OpenRepo(dir, name); err != nil {
		return nil, err
	}
	return s, tree.Walker{Visit: s.list}.Walk(dir, ".")
}

func (s *snapshot) list(path, name string, info fs.FileInfo) error {
	entry, err := tree.NewEntry(path, name, info)
	if err == nil && entry.IsFile() {
		entry.Sum, err = fsutil.Checksum(path, "sha1")
	}
	s.entries = append(s.entries, entry)
	return err
}
