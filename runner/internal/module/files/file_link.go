package files

import (
	"errors"
	"fmt"
	"path/filepath"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

func (t *fileTask) symlink() error {
	oldTarget, _ := t.call.FS.Readlink(t.Path)
	t.result.Dest, t.result.Src = t.Path, t.Src
	if t.Src == "" {
		if !fsutil.IsLink(t.old) {
			return errors.New("src is required for creating new symlinks")
		}
		t.result.Src = oldTarget
	} else if err := t.checkSymlink(); err != nil {
		return err
	}
	if t.Src != "" && t.Src != oldTarget {
		if err := t.link(fsutil.Symlink, t.Src); err != nil {
			return err
		}
		if oldTarget != "" {
			t.shown.Add("src", oldTarget, t.Src)
		}
		if t.call.Check {
			return nil
		}
	}
	switch {
	case !t.Follow:
		return t.setAttrs(t.Path)
	case t.call.FS.Exists(t.Path):
		return t.setAttrs(t.call.FS.RealPath(t.Path))
	case !t.IsZero():
		t.call.Warnf("Cannot set fs attributes on a non-existent symlink target. Set follow to false to give them to the link.")
	}
	return nil
}

func (t *fileTask) checkSymlink() error {
	target := t.Src
	if !filepath.IsAbs(target) {
		folder, _ := filepath.Split(t.Path)
		target = tree.Join(folder, target)
	}
	switch {
	case !t.Force && !t.call.FS.Exists(target):
		return fmt.Errorf("src file does not exist, use 'force=yes' if you really want to create the link: %s", target)
	case t.old == nil || fsutil.IsLink(t.old):
		return nil
	case !t.Force:
		return fmt.Errorf("refusing to convert from %s to symlink for %s", fsutil.State(t.old), t.Path)
	case t.call.FS.RealPath(target) == t.call.FS.RealPath(t.Path):
		return fmt.Errorf("refusing to replace %s with a link to itself", t.Path)
	}
	if content, _ := t.call.FS.ReadDir(t.Path); len(content) > 0 {
		return fmt.Errorf("the directory %s is not empty, refusing to convert it", t.Path)
	}
	return nil
}

func (t *fileTask) hardLink() error {
	t.result.Dest, t.result.Src = t.Path, t.Src
	if t.Src == "" {
		if fsutil.State(t.old) != "hard" {
			return errors.New("src is required for creating new hardlinks")
		}
		return t.setAttrs(t.Path)
	}
	source := t.Src
	if t.Follow {
		source = t.call.FS.Follow(source)
	}
	info, err := t.call.FS.Lstat(source)
	if err != nil {
		return errors.New("src does not exist")
	}
	if t.old == nil || !host.SameFile(info, t.old) {
		if state := fsutil.State(t.old); state == "hard" && !t.Force {
			return errors.New("Cannot link, different hard link exists at destination")
		} else if t.old != nil && state != "link" && !t.Force {
			return fmt.Errorf("Cannot link, %s exists at destination", state)
		}
		if err := t.link(fsutil.HardLink, source); err != nil || t.call.Check {
			return err
		}
	}
	return t.setAttrs(t.Path)
}

func (t *fileTask) link(create func(fsys host.FS, target, path string) error, target string) error {
	if !t.call.Check {
		if err := t.inTurn(func() error { return create(t.call.FS, target, t.Path) }); err != nil {
			return fmt.Errorf("error while linking: %w", err)
		}
	}
	t.result.Changed = true
	if fsutil.State(t.old) != t.State {
		t.becomes(t.State)
	}
	return nil
}
