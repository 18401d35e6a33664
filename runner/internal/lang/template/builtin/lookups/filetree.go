package lookups

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	pypath "hoist/runner/internal/base/py/path"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/lang/template"
)

func init() { template.RegisterLookup("filetree community.general.filetree", filetree) }

// treeWalk lists trees. A path that an earlier tree has hides the same path in a later one.
type treeWalk struct {
	*call
	exclude *pyre.Regexp
	names   fsutil.Names
	seen    map[string]bool
	entries []any
}

func filetree(c *call) (entries []any, err error) {
	walk := treeWalk{call: c, seen: map[string]bool{}}
	if pattern := c.Options.StrOr("exclude", ""); pattern != "" {
		walk.exclude, err = pyre.Compile(pattern, 0)
		if err != nil {
			return nil, err
		}
	}
	_, err = eachText(func(c *call, term string) ([]any, error) {
		dir, base := pypath.Split(term)
		if folder, err := c.Templar.FindTree(filepath.Clean(dir)); err == nil {
			return nil, walk.folder(pypath.Join(filepath.Clean(folder), base), "")
		}
		return nil, nil
	})(c)
	return walk.entries, err
}

// folder lists what is a folder or links to one, then the rest, and then goes down.
func (w *treeWalk) folder(root, relative string) error {
	var folders, others, below []string
	for _, name := range listFolder(pypath.Join(root, relative)) {
		if w.exclude != nil {
			if match, err := w.exclude.Match(name); err != nil {
				return err
			} else if match != nil {
				continue
			}
		}
		path := filepath.Join(relative, name)
		if pypath.IsDir(pypath.Join(root, path)) {
			folders = append(folders, path)
		} else {
			others = append(others, path)
		}
	}
	for _, path := range append(folders, others...) {
		entry, err := w.describe(root, path)
		if err != nil {
			w.Templar.Warn("filetree skips "+pypath.Join(root, path)+": "+err.Error(), w.Pos)
			continue
		} else if entry.At("state") == "directory" {
			below = append(below, path)
		}
		if !w.seen[path] {
			w.seen[path], w.entries = true, append(w.entries, entry)
		}
	}
	for _, path := range below {
		if err := w.folder(root, path); err != nil {
			return err
		}
	}
	return nil
}

func (w *treeWalk) describe(root, path string) (*value.Map, error) {
	full, entry := pypath.Join(root, path), value.NewMap("root", root, "path", path)
	var stat unix.Stat_t
	if err := unix.Lstat(full, &stat); err != nil {
		return nil, err
	}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		entry.Set("state", "directory")
	case unix.S_IFREG:
		entry.Update(value.NewMap("state", "file", "src", full))
	case unix.S_IFLNK:
		target, err := os.Readlink(full)
		if err != nil {
			return nil, err
		}
		entry.Update(value.NewMap("state", "link", "src", target))
	default:
		return nil, fmt.Errorf("it is not a file, a folder or a link: %w", fs.ErrInvalid)
	}
	owner, group := w.names.Of(host.NewCall(context.Background(), host.Real()), int(stat.Uid), int(stat.Gid))
	entry.Update(value.NewMap("uid", int(stat.Uid), "gid", int(stat.Gid), "owner", nameOrNumber(owner, stat.Uid), "group", nameOrNumber(group, stat.Gid),
		"mode", fmt.Sprintf("0%03o", stat.Mode&0o7777), "size", int(stat.Size), "mtime", inSeconds(stat.Mtim), "ctime", inSeconds(stat.Ctim)))
	if label := strings.SplitN(fsutil.Context(host.Real().FS, full), ":", 4); len(label) == 4 {
		entry.Update(value.NewMap("seuser", label[0], "serole", label[1], "setype", label[2], "selevel", label[3]))
	}
	return entry, nil
}

func nameOrNumber(name string, id uint32) any {
	if name == "" || name == strconv.Itoa(int(id)) {
		return int(id)
	}
	return name
}

func inSeconds(moment unix.Timespec) float64 {
	return float64(moment.Sec) + time.Duration(moment.Nsec).Seconds()
}
