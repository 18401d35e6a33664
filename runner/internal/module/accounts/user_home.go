package accounts

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// ensureHome makes the home of an account that has lost it, or never had one.
func (a *account) ensureHome() error {
	home := a.entry.Text(host.FieldHome)
	if a.Home != nil {
		home = *a.Home
	}
	if !a.CreateHome || home == "" || a.FS.Exists(home) {
		return nil
	}
	if a.Check {
		return a.did(nil)
	}
	return a.did(a.makeHome(filepath.Clean(home)))
}

func (a *account) makeHome(home string) error {
	if err := a.FS.MkdirAll(filepath.Dir(home), 0o755); err != nil {
		return err
	}
	// The user gets the folder last, so that nothing in it can be swapped for a link meanwhile.
	if err := a.FS.Mkdir(home, 0o700); err != nil {
		return err
	}
	if skeleton := cmp.Or(a.Skeleton, "/etc/skel"); a.FS.IsDir(skeleton) {
		if err := a.copyTree(skeleton, home); err != nil {
			return err
		}
	}
	if err := a.FS.Chmod(home, uint32(a.homeMode())); err != nil {
		return err
	}
	return giveTo(a.FS, a.entry, home)
}

func (a *account) copyTree(skeleton, home string) error {
	root := a.FS.RealPath(skeleton) // it may be a link
	return a.FS.WalkDir(root, func(source string, entry fs.DirEntry, err error) error {
		if err != nil || source == root {
			return err
		}
		name, err := filepath.Rel(root, source)
		if err != nil {
			return err
		}
		target := filepath.Join(home, name)
		if err := copyEntry(a.FS, source, entry, target); err != nil {
			return err
		}
		return giveTo(a.FS, a.entry, target)
	})
}

func copyEntry(fsys host.FS, source string, entry fs.DirEntry, target string) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		return fsys.Mkdir(target, info.Mode().Perm())
	case entry.Type() == fs.ModeSymlink:
		link, err := fsys.Readlink(source)
		if err != nil {
			return err
		}
		return fsys.Symlink(link, target)
	}
	content, err := fsys.ReadFile(source)
	if err != nil {
		return err
	}
	return fsys.WriteFile(target, content, info.Mode().Perm())
}

// homeMode is the mode that useradd would give.
func (a *account) homeMode() fs.FileMode {
	text, _ := a.Read("/etc/login.defs")
	settings := map[string]string{"UMASK": "022"}
	for _, line := range machine.Lines(text) {
		if words := strings.Fields(line); len(words) == 2 {
			settings[words[0]] = words[1]
		}
	}
	if mode, err := strconv.ParseUint(settings["HOME_MODE"], 8, 32); err == nil {
		return fs.FileMode(mode).Perm()
	}
	umask, err := strconv.ParseUint(cmp.Or(a.Umask, settings["UMASK"]), 8, 32)
	if err != nil {
		umask = 0o022
	}
	return fs.ModePerm &^ fs.FileMode(umask)
}

// giveTo makes a user the owner of a path. It follows no link, as the user may have planted one.
func giveTo(fsys host.FS, user host.Account, path string) error {
	return fsys.Lchown(path, user.Number(host.FieldID), user.Number(host.FieldPrimary))
}
