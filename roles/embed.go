// Package roles holds the bridge's roles, built into the binary, where they are the last entry of the roles path.
package roles

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

//go:embed disable-puppet-agent install-ansible-roles puppet-install puppet-run puppet-setup
var files embed.FS

// Names lists the roles. It touches no disk, so ask it before Dir.
func Names() []string {
	names, _ := fs.Glob(files, "*")
	return names
}

// Dir returns a folder that holds the roles. The first call unpacks them into the user's cache if they are not there.
func Dir() (string, error) { return unpackOnce() }

var unpackOnce = sync.OnceValues(func() (string, error) {
	var caches []string
	if home, err := os.UserCacheDir(); err == nil {
		caches = append(caches, filepath.Join(home, "hoist"))
	}
	return unpack(append(caches, filepath.Join(os.TempDir(), fmt.Sprint("hoist-roles-", os.Geteuid()))))
})

// unpack uses the first of the caches that will do.
func unpack(caches []string) (string, error) {
	sum, err := digest(files)
	if err != nil {
		return "", err
	}
	for _, cache := range caches {
		dir := filepath.Join(cache, fmt.Sprintf("roles-%x", sum[:8]))
		failure := install(dir, sum)
		if failure == nil {
			return dir, nil
		}
		err = errors.Join(err, failure)
	}
	return "", fmt.Errorf("cannot unpack the built-in roles: %w", err)
}

func install(dir string, sum []byte) error {
	intact := func() bool {
		found, err := digest(os.DirFS(dir))
		return err == nil && bytes.Equal(found, sum)
	}
	if err := makePrivate(filepath.Dir(dir)); err != nil || intact() {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	fresh := filepath.Join(draft, "fresh")
	if err := os.CopyFS(fresh, files); err != nil {
		return err
	}
	// The rename fails if another run was quicker, or if a damaged copy is in the way.
	if os.Rename(fresh, dir) == nil || intact() {
		return nil
	}
	_ = os.Rename(dir, filepath.Join(draft, "damaged"))
	if err := os.Rename(fresh, dir); err != nil && !intact() {
		return err
	}
	return nil
}

// makePrivate makes a folder, and refuses one that another user could write to: its roles may run as root.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() || info.Mode()&0o022 != 0 {
		return fmt.Errorf("%s is not private to this user", dir)
	}
	return nil
}

func digest(tree fs.FS) ([]byte, error) {
	hash := sha256.New()
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		_, _ = fmt.Fprintf(hash, "%q %x\n", path, sha256.Sum256(data))
		return err
	})
	return hash.Sum(nil), err
}
