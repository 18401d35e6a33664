package bridge

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/puppet/deploy"
	"hoist/runner/internal/puppet/environment"
	"hoist/runner/internal/puppet/eyaml"
	"hoist/runner/internal/puppet/hiera"
)

// snapshot is an environment that has been read. It never changes, so all hosts share one reading.
type snapshot struct {
	deploy.Snapshot
	// dir is the environment's own folder.
	dir     string
	entries []tree.Entry
	conf    *environment.Conf
	data    *hiera.Repo
}

// playInputs is what the hosts of a play share.
type playInputs struct {
	snapshots once.Map[string, *snapshot]
	keys      once.Map[string, *eyaml.Keys]
}

func (in *playInputs) snapshot(d deploy.Snapshot) (*snapshot, error) {
	if err := deploy.Touch(d.Dir); err != nil {
		return nil, fmt.Errorf("the snapshot has gone, perhaps pruned by another run (puppet_snapshot_grace_minutes): %w", err)
	}
	return in.snapshots.Get(d.Dir, func() (*snapshot, error) { return readSnapshot(d) })
}

func readSnapshot(d deploy.Snapshot) (s *snapshot, err error) {
	s = &snapshot{Snapshot: d, dir: filepath.Join(d.Dir, d.Environment)}
	s.conf, err = environment.Read(s.dir)
	if err != nil {
		return nil, err
	}
	s.data, err = hiera.OpenRepo(s.dir, d.Environment)
	if err != nil {
		return nil, err
	}
	return s, tree.Walker{Visit: s.list}.Walk(host.Real().FS, s.dir, ".")
}

func (s *snapshot) list(path, name string, info fs.FileInfo) error {
	entry, err := tree.NewEntry(host.Real().FS, path, name, info)
	if err == nil && entry.IsFile() {
		entry.Sum, err = fsutil.Checksum(host.Real().FS, path, "sha1")
	}
	s.entries = append(s.entries, entry)
	return err
}
