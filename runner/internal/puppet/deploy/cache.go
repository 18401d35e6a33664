package deploy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hoist/runner/internal/base/atomicfile"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/puppet/filestore"
)

// The cache's folders. All but the snapshots are under the layout's version.
const (
	snapshotsDir = "snapshots"
	mirrorsDir   = "v1/mirrors"
	releasesDir  = "v1/releases"
	filesDir     = "v1/files"
	recordsDir   = "v1/records"
	versionsDir  = "v1/versions"
	scratchDir   = "v1/scratch"
)

// A cache is a locked puppet_cache_dir. Whatever gets a name in it is made in scratch first, and renamed.
type cache struct {
	dir, scratch string
	files        filestore.Store
	held         *lock.Lock
	// freed says that files may have lost their last snapshot.
	freed bool
}

func openCache(ctx context.Context, options Options) (*cache, error) {
	if options.CacheDir == "" {
		return nil, errors.New("puppet_cache_dir is empty")
	}
	dir, err := filepath.Abs(options.CacheDir)
	if err != nil {
		return nil, err
	}
	c := &cache{dir: dir, files: filestore.Store{Dir: filepath.Join(dir, filesDir)}}
	if err := c.makeFolders(); err != nil {
		return nil, fmt.Errorf("cannot make the Puppet cache: %w", err)
	}
	c.held, err = lock.Acquire(ctx, c.path("lock"), lock.Options{Timeout: options.LockTimeout, OnWait: options.Waiting})
	if err != nil {
		return nil, err
	}
	// A run that was killed has left these. Its git may still be writing, so this run takes a folder of its own.
	left, _ := os.ReadDir(c.path(scratchDir))
	for _, entry := range left {
		_ = os.RemoveAll(c.path(scratchDir, entry.Name()))
		c.freed = true
	}
	c.scratch, err = os.MkdirTemp(c.path(scratchDir), "run-")
	if err != nil {
		c.held.Release()
		return nil, err
	}
	return c, nil
}

func (c *cache) makeFolders() error {
	for _, folder := range []string{snapshotsDir, mirrorsDir, releasesDir, filesDir, recordsDir, versionsDir, scratchDir} {
		if err := os.MkdirAll(c.path(folder), 0o700); err != nil {
			return err
		}
	}
	return os.Chmod(c.dir, 0o700)
}

func (c *cache) close() {
	_ = os.RemoveAll(c.scratch)
	if c.freed {
		_ = c.files.Prune()
	}
	c.held.Release()
}

func (c *cache) path(names ...string) string {
	return filepath.Join(c.dir, filepath.Join(names...))
}

// discard takes something's name at once. It goes with the scratch folder.
func (c *cache) discard(path string) error {
	bin, err := os.MkdirTemp(c.scratch, "discarded-")
	if err != nil {
		return err
	}
	c.freed = true
	return os.Rename(path, filepath.Join(bin, "it"))
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o600)
}
