package lock

import (
	"os"
	"path/filepath"
)

// ProjectDir returns the folder whose lock guards a playbook: the git work tree around it, else its own folder.
// A folder may stand for a playbook inside it.
func ProjectDir(playbookPath string) string {
	own, err := canonical(playbookPath)
	if err != nil {
		own = playbookPath
	}
	if info, err := os.Stat(own); err != nil || !info.IsDir() {
		own = filepath.Dir(own)
	}
	for dir := own; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return own
		}
	}
}

// canonical makes path absolute, and resolves the links in as much of it as exists.
func canonical(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for dir, rest := path, ""; dir != filepath.Dir(dir); dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, rest), nil
		}
	}
	return path, nil
}
