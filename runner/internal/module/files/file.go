// Package files holds the modules that inspect, write and edit files.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"syscall"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type fileParams struct {
	Path          string `arg:"path,required,path" alias:"dest,name" use:"written" doc:"The path to manage."`
	State         string `arg:"state" choices:"absent,directory,file,hard,link,touch" doc:"What is to be at the path. By default what is there stays. 'file' creates nothing."`
	Src           string `arg:"src,path" doc:"The target of a link or hard link."`
	Recurse       bool   `arg:"recurse" doc:"Gives the attributes to everything inside a directory too."`
	Force         bool   `arg:"force" doc:"Makes a link even if its target is missing, or a file or empty directory is in its place."`
	Follow        bool   `arg:"follow" default:"true" doc:"Gives the attributes to what a link leads to, not to the link."`
	ModTime       string `arg:"modification_time" doc:"A time, 'now' or 'preserve'. The default is 'now' for touch and else 'preserve'."`
	ModTimeFormat string `arg:"modification_time_format" default:"%Y%m%d%H%M.%S" doc:"The strptime format of modification_time."`
	AccessTime    string `arg:"access_time" doc:"A time, 'now' or 'preserve'. The default is 'now' for touch and else 'preserve'."`
	AccessFormat  string `arg:"access_time_format" default:"%Y%m%d%H%M.%S" doc:"The strptime format of access_time."`
	fsutil.Attrs
}

type fileResult struct {
	module.Result
	Path string `out:"path,omitempty"`
	Dest string `out:"dest,omitempty"`
	Src  string `out:"src,omitempty"`
	// Absent stands in for Info where nothing is left at the path.
	Absent string `out:"state,omitempty"`
	*fsutil.Info
	Change *host.Diff `out:"diff,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "file", Summary: "Manages a path: directories, links, removal and attributes.",
		Traits: modspec.FilesOnly | modspec.Probed,
	}, file)
}

// fileTask is one run of the file module.
type fileTask struct {
	*fileParams
	call   *host.Call
	times  wantedTimes
	old    fs.FileInfo // nil if nothing was at the path
	result fileResult
	// shown is what --diff shows, which may hold more than what counts as a change.
	shown fsutil.Changes
}

func file(c *host.Call, p *fileParams) (*fileResult, error) {
	t := &fileTask{fileParams: p, call: c}
	err := t.prepare()
	if err == nil {
		err = map[string]func() error{
			"absent": t.remove, "directory": t.directory, "file": t.regular, "touch": t.touch, "link": t.symlink, "hard": t.hardLink,
		}[p.State]()
	}
	if t.result.Dest == "" || err != nil {
		t.result.Path = p.Path
	}
	if p.State != "absent" || !t.result.Changed || c.Check {
		t.result.Info = fsutil.Describe(c, p.Path)
	}
	if c.Diff && err == nil {
		t.shown.Add("path", p.Path, p.Path)
		t.result.Change = new(t.shown.Diff(""))
	}
	return &t.result, err
}

func (t *fileTask) prepare() (err error) {
	if t.State != "link" && t.State != "absent" && t.Src != "" && t.call.FS.IsDir(t.Path) {
		t.Path = tree.Join(t.Path, filepath.Base(t.Src))
	}
	t.old, err = fsutil.Lstat(t.call.FS, t.Path)
	if host.IsUnforeseen(err) && t.State == "absent" && !t.call.Check {
		_ = t.call.FS.RemoveAll(t.Path) // whatever was there, a preview knows that it is gone
	}
	if err != nil {
		return err
	}
	switch {
	case t.State != "":
	case t.old != nil:
		t.State = fsutil.State(t.old)
	case t.Recurse:
		t.State = "directory"
	default:
		t.State = "file"
	}
	switch {
	case t.Recurse && t.State != "directory":
		return errors.New("recurse option requires state to be 'directory'")
	case t.Src != "" && t.State != "link" && t.State != "hard":
		return errors.New("src option requires state to be 'link' or 'hard'")
	case t.State == "absent":
		return nil
	}
	if t.call.Check {
		warnOfUnknown(t.call, "user", "uid", t.Owner, fsutil.UserID, fsutil.UserName)
		warnOfUnknown(t.call, "group", "gid", t.Group, fsutil.GroupID, fsutil.GroupName)
	} else if _, _, err := t.IDs(t.call); err != nil {
		return err
	}
	t.times, err = t.parseTimes(t.call)
	if err != nil {
		return err
	}
	return t.Validate()
}

// warnOfUnknown serves check mode, where an earlier task may only have pretended to make the account.
func warnOfUnknown(c *host.Call, noun, idNoun, name string, idOf func(*host.Call, string) (int, error), nameOf func(*host.Call, int) string) {
	const advice = "The real run must create it before this task."
	if name == "" {
		return
	}
	if id, err := strconv.Atoi(name); err == nil && nameOf(c, id) == "" {
		c.Warnf("failed to look up %s with %s %d. %s", noun, idNoun, id, advice)
	} else if _, err := idOf(c, name); err != nil {
		c.Warnf("%v. %s", err, advice)
	}
}

// resolve turns the task to what a link at its path leads to.
func (t *fileTask) resolve() (err error) {
	if t.Follow && fsutil.IsLink(t.old) {
		t.Path = t.call.FS.RealPath(t.Path)
		t.old, err = fsutil.Lstat(t.call.FS, t.Path)
	}
	return err
}

// inTurn changes what is at the path, which an edit that is under way would undo.
func (t *fileTask) inTurn(act func() error) error {
	release, err := fsutil.TakeTurn(t.call, t.Path)
	if err != nil {
		return err
	}
	defer release()
	return act()
}

// becomes records that the path changes its kind.
func (t *fileTask) becomes(state string) {
	t.result.Changed = true
	t.shown.Add("state", fsutil.State(t.old), state)
}

// setAttrs gives path the attributes and times.
func (t *fileTask) setAttrs(path string) error {
	changes, err := t.Apply(t.call, path)
	if err == nil {
		err = t.times.apply(t.call, path, &changes)
	}
	t.result.Changed = t.result.Changed || changes.Any()
	t.shown.Merge(changes)
	return err
}

func (t *fileTask) regular() error {
	if err := t.resolve(); err != nil {
		return err
	}
	if state := fsutil.State(t.old); state != "file" && state != "hard" {
		t.result.Absent = state
		return fmt.Errorf("file (%s) is %s, cannot continue", t.Path, state)
	}
	return t.setAttrs(t.Path)
}

func (t *fileTask) touch() error {
	t.result.Dest = t.Path
	if t.old == nil {
		// Another task may have made the file meanwhile, which a failure must then not remove.
		if err := t.create(); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	path := t.Path
	if t.Follow {
		path = t.call.FS.Follow(path)
	}
	if err := t.setAttrs(path); err != nil || !t.result.Changed {
		return err
	}
	t.becomes("touch")
	return nil
}

func (t *fileTask) create() error {
	if t.call.Check {
		t.becomes("touch")
		return nil
	}
	return t.inTurn(func() error {
		created, err := t.call.FS.OpenFile(t.Path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o666)
		if err != nil {
			return fmt.Errorf("could not touch target: %w", err)
		}
		t.becomes("touch")
		if err = errors.Join(created.Close(), t.setAttrs(t.Path)); err != nil {
			_ = t.call.FS.Remove(t.Path)
		}
		return err
	})
}

func (t *fileTask) directory() error {
	if err := t.resolve(); err != nil {
		return err
	}
	switch {
	case t.old == nil:
		if _, err := fsutil.MakeDirs(t.call, t.Path, &t.Attrs); err != nil {
			return fmt.Errorf("there was an issue creating %s as requested: %w", t.Path, err)
		}
		t.becomes("directory")
		if t.call.Check {
			return nil
		}
	case !t.old.IsDir():
		return fmt.Errorf("%s already exists as a %s", t.Path, fsutil.State(t.old))
	}
	if err := t.setAttrs(t.Path); err != nil || !t.Recurse {
		return err
	}
	shown := t.shown
	t.shown = fsutil.Changes{}
	err := t.setAttrsInside(t.Path, map[string]bool{t.call.FS.RealPath(t.Path): true})
	t.shown = shown
	return err
}

// setAttrsInside is setAttrs for all that a folder holds. seen holds the targets of the links that were followed.
func (t *fileTask) setAttrsInside(folder string, seen map[string]bool) error {
	return tree.Walker{Visit: func(path, name string, info fs.FileInfo) error {
		if name == "." {
			return nil
		}
		if err := errors.Join(t.call.Ctx.Err(), t.setAttrs(path)); err != nil || !t.Follow || !fsutil.IsLink(info) {
			return err
		}
		target := t.call.FS.RealPath(path)
		if seen[target] || !t.call.FS.Exists(target) {
			return nil
		}
		seen[target] = true
		if err := t.setAttrs(target); err != nil {
			return err
		}
		return t.setAttrsInside(target, seen)
	}}.Walk(t.call.FS, folder, ".")
}

func (t *fileTask) remove() error {
	if t.old == nil {
		t.result.Absent = "absent"
		return nil
	}
	// "{{ folder }}/" with an empty variable must not cost the whole host.
	if root, err := t.call.FS.Stat("/"); err == nil && host.SameFile(root, t.old) {
		return fmt.Errorf("refusing to remove %s: it is the root directory", t.Path)
	}
	var content *value.Map
	if t.call.Diff && t.old.IsDir() {
		content = listContent(t.call.FS, t.Path)
	}
	if !t.call.Check {
		if err := t.inTurn(func() error { return t.call.FS.RemoveAll(t.Path) }); err != nil {
			return fmt.Errorf("cannot remove %s: %w", t.Path, err)
		}
		t.result.Absent = "absent"
	}
	t.becomes("absent")
	if content != nil {
		t.shown.Before.Set("path_content", content)
	}
	return nil
}

// listContent lists, for --diff, as much of a folder as can be read.
func listContent(fsys host.FS, folder string) *value.Map {
	var directories, others []string
	_ = fsys.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			others = append(others, path)
		} else if err == nil && path != folder {
			directories = append(directories, path)
		}
		return nil
	})
	return value.NewMap("directories", value.Strings(directories), "files", value.Strings(others))
}
