package basic

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/protocol/wire"
)

// guards say where a command runs, and whether it needs to.
type guards struct {
	Chdir   string `arg:"chdir,path" use:"working_folder" doc:"The folder to run in."`
	Creates string `arg:"creates,path" doc:"Do not run if this path or glob exists."`
	Removes string `arg:"removes,path" doc:"Run only if this path or glob exists."`
}

func (g *guards) guarded() bool { return g.Creates != "" || g.Removes != "" }

func (g *guards) checkFolder(fsys host.FS) error {
	if g.Chdir == "" {
		return nil
	}
	// The trailing dot makes the system check that this is a folder which may be entered.
	if _, err := fsys.Stat(g.Chdir + "/."); err != nil {
		return fmt.Errorf("Unable to change directory before execution: %s: %w", g.Chdir, errors.Unwrap(err))
	}
	return nil
}

// obstacle says why the command need not run, for msg and for stdout. Both are empty if it must.
func (g *guards) obstacle(fsys host.FS) (reason, stdout string) {
	switch {
	case g.Creates != "" && globMatches(fsys, g.Chdir, g.Creates):
		return "'" + g.Creates + "' exists", "skipped, since " + g.Creates + " exists"
	case g.Removes != "" && !globMatches(fsys, g.Chdir, g.Removes):
		return "'" + g.Removes + "' does not exist", "skipped, since " + g.Removes + " does not exist"
	}
	return "", ""
}

// unforeseeable ends a preview at a command that is to run. Its guards say what it is meant to make or remove.
func (g *guards) unforeseeable(c *host.Call) error {
	if !c.Previewing() {
		return nil
	}
	g.foresee(c, g.Creates, event.Add)
	g.foresee(c, g.Removes, event.Remove)
	return c.Unforeseeable("runs a command")
}

func (g *guards) foresee(c *host.Call, pattern string, action event.ChangeAction) {
	if pattern == "" {
		return
	}
	path := pypath.Abs(pypath.Join(g.Chdir, pattern))
	c.Foresee(wire.Change{Change: event.Change{Action: action, Kind: "file", Name: path, Detail: "by a command"}})
	if !strings.ContainsAny(pattern, "*?[") {
		c.Obscure(path)
	}
}

// globMatches reports whether anything matches a pattern.
func globMatches(fsys host.FS, folder, pattern string) bool {
	return len(fsutil.GlobIn(fsys, folder, pattern)) > 0
}
