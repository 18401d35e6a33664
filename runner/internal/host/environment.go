package host

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/timezone"
)

// LookupEnv reads a variable from the task's environment, else the process's.
func (c *Call) LookupEnv(name string) (string, bool) {
	for _, pair := range slices.Backward(c.Env) {
		if text, ok := strings.CutPrefix(pair, name+"="); ok {
			return text, true
		}
	}
	return c.Process.LookupEnv(name)
}

// Getenv is LookupEnv with "" for a variable that is not set.
func (c *Call) Getenv(name string) string {
	text, _ := c.LookupEnv(name)
	return text
}

// ExpandPath expands $NAME, ${NAME} and a leading ~ or ~user. What it cannot expand stays.
func (c *Call) ExpandPath(path string) string { return c.ExpandUser(c.ExpandVars(path)) }

// ExpandVars expands $NAME and ${NAME}, where the variable is set.
func (c *Call) ExpandVars(text string) string { return pypath.ExpandVars(text, c.LookupEnv) }

// ExpandUser expands a leading ~ or ~user.
func (c *Call) ExpandUser(path string) string { return pypath.ExpandUser(path, c.homeOf) }

func (c *Call) homeOf(name string) string {
	if home := c.Getenv("HOME"); name == "" && home != "" {
		return home
	}
	return c.Accounts.Home(name)
}

// Zone is the task's local time zone.
func (c *Call) Zone() *time.Location {
	return timezone.Of(c.LookupEnv, func(path string) *time.Location {
		content, err := c.FS.ReadFile(path)
		if err != nil {
			return nil
		}
		return timezone.Parse(string(content))
	})
}

// LookPath finds a program on the task's PATH, or in the sbin folders.
func (c *Call) LookPath(name string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	folders := append(filepath.SplitList(c.Getenv("PATH")), "/sbin", "/usr/sbin", "/usr/local/sbin")
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if c.FS.IsProgram(path) {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("the program %q is not in %s: %w", name, strings.Join(folders, ":"), fs.ErrNotExist)
}

// Has reports whether a program is installed.
func (c *Call) Has(program string) bool {
	path, err := c.LookPath(program)
	return err == nil && c.FS.Exists(path) // LookPath takes a path on trust
}

// FirstOf returns the first of the programs that is installed, or "".
func (c *Call) FirstOf(programs ...string) string {
	if i := slices.IndexFunc(programs, c.Has); i >= 0 {
		return programs[i]
	}
	return ""
}

// RunsSystemd reports whether the system was booted with systemd, by the test of sd_booted(3).
func (c *Call) RunsSystemd() bool { return c.FS.IsDir("/run/systemd/system") }

// FindPython returns the path of the first candidate that the host has, or "". It starts none.
// As in Ansible, it goes by the login's PATH, and not by the task's.
func (c *Call) FindPython(candidates []string) string {
	login := NewCall(c.Ctx, c.Host)
	for _, candidate := range candidates {
		if path, err := login.LookPath(candidate); err == nil && c.FS.IsProgram(path) {
			return path
		}
	}
	return ""
}
