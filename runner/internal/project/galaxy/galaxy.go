// Package galaxy installs roles and collections from git, archives, folders and Galaxy servers.
//
// Content is put together in a hidden folder beside its destination and then swapped in, under the destination's lock.
// So a playbook that is running sees the old content or the new, and a failed install leaves the old.
package galaxy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hoist/runner/internal/base/lock"
	pypath "hoist/runner/internal/base/py/path"
)

// Installer holds the choices of one install.
type Installer struct {
	// Servers are in order of preference. Web fetches plain URLs.
	Servers []*Server
	Web     *Server
	// Say reports progress, and Warn what was passed over.
	Say, Warn func(text string)

	// Force replaces what was asked for by name. ForceDeps also replaces what that depends on.
	Force, ForceDeps bool
	NoDeps           bool
	// IgnoreErrors goes on to the next role or collection after a failure.
	IgnoreErrors bool
	// KeepSCMMeta keeps the .git of a role.
	KeepSCMMeta bool
	// Upgrade prefers the newest version of a collection to the installed one. Pre allows pre-releases.
	Upgrade, Pre bool
	// Offline asks no server about collections.
	Offline bool
}

func (in *Installer) sayf(format string, args ...any)  { in.Say(fmt.Sprintf(format, args...)) }
func (in *Installer) warnf(format string, args ...any) { in.Warn(fmt.Sprintf(format, args...)) }

// locked runs change with a scratch folder beside dest, while it holds dest's lock.
func (in *Installer) locked(ctx context.Context, dest string, change func(scratch string) error) error {
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	held, err := lock.Destination(ctx, dest, lock.Options{OnWait: func(holder string) { in.sayf("- waiting for %s, which is locked by %s", dest, holder) }})
	if err != nil {
		return err
	}
	defer held.Release()
	// The name is fixed, so that what a killed install left behind is cleared by the next.
	scratch := filepath.Join(filepath.Dir(dest), "."+filepath.Base(dest)+".installing")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	return errors.Join(change(scratch), os.RemoveAll(scratch))
}

// replace moves the folder fresh to dest. What was at dest ends up beside fresh.
func replace(fresh, dest string) error {
	if _, err := os.Lstat(dest); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(fresh, dest)
	}
	if exchange(fresh, dest) == nil {
		return nil
	}
	// Not every file system can exchange.
	old := fresh + ".old"
	if err := os.Rename(dest, old); err != nil {
		return err
	}
	if err := os.Rename(fresh, dest); err != nil {
		return errors.Join(err, os.Rename(old, dest))
	}
	return nil
}

// yamlFile returns base.yml or base.yaml, whichever exists, or "".
func yamlFile(dir, base string) string {
	for _, extension := range []string{".yml", ".yaml"} {
		if path := filepath.Join(dir, base+extension); pypath.IsFile(path) {
			return path
		}
	}
	return ""
}
