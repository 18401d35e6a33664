package scm

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"hoist/runner/internal/host"
)

// The process is shared with other tasks, so a task's own umask is applied to each new file.

func (l *library) umask() fs.FileMode {
	if mask, set := l.Mask(); set {
		return mask
	}
	return fs.FileMode(host.Umask())
}

// restrict gives a new file the mode that the task's umask leaves of full. Without one, the kernel has done so.
func (l *library) restrict(path string, full fs.FileMode) error {
	mask, set := l.Mask()
	if !set {
		return nil
	}
	return setPermissions(path, full&^mask)
}

// setPermissions keeps the setgid bit that a folder has inherited.
func setPermissions(path string, permissions fs.FileMode) error {
	info, err := os.Lstat(path)
	if err != nil || info.Mode().Perm() == permissions {
		return err
	}
	return os.Chmod(path, permissions|info.Mode()&fs.ModeSetgid)
}

func (l *library) makeFolder(path string) error {
	mask, _ := l.Mask()
	if err := os.Mkdir(path, 0o777&^mask); err != nil {
		return err
	}
	return l.restrict(path, 0o777)
}

func (l *library) makeFolders(path string) error {
	if l.call.FS.IsDir(path) {
		return nil
	}
	if err := l.makeFolders(filepath.Dir(path)); err != nil {
		return err
	}
	// A clone beside this one may have made it meanwhile.
	if err := l.makeFolder(path); err != nil && !l.call.FS.IsDir(path) {
		return err
	}
	return nil
}

// underUmask runs a step, and then gives what go-git has added to the repository the modes that git would have.
func (l *library) underUmask(step func() error) error {
	known := map[string]bool{}
	gitDir := l.call.FS.RealPath(l.gitDir())
	err := filepath.WalkDir(gitDir, func(path string, _ fs.DirEntry, err error) error {
		known[path] = true
		return err
	})
	if err != nil {
		return err
	}
	mask := l.umask()
	failure := step()
	return errors.Join(failure, filepath.WalkDir(gitDir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || known[path]:
			return err
		case entry.IsDir():
			return setPermissions(path, 0o777&^mask)
		case !entry.Type().IsRegular():
			return nil
		case filepath.Dir(path) == filepath.Join(gitDir, "objects/pack"):
			return setPermissions(path, 0o444&^mask)
		}
		return setPermissions(path, 0o666&^mask)
	}))
}
