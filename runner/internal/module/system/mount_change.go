package system

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
)

// stack returns the mounts on the path, the topmost last.
func (m *mountPoint) stack() ([]*liveMount, error) {
	if entry, isForeseen := m.foreseen(); isForeseen {
		return m.foreseenStack(entry), nil
	}
	table, err := readMountTable(m.host)
	return table.at(m.host.FS, m.Path), err
}

var errNothingMounted = errors.New("mount ended well, but nothing is mounted there")

// mountOnce checks the outcome, since with nofail mount succeeds where there is no device.
func (m *mountPoint) mountOnce() error {
	before, err := m.stack()
	if err != nil {
		return err
	}
	if err := m.runMount("mounting"); err != nil || m.host.Check || splitOptions(m.Options).has("bg") {
		return err
	}
	after, err := m.stack()
	if err == nil && len(after) <= len(before) {
		return fmt.Errorf("Error mounting %s: %w. Does %s exist?", m.Path, errNothingMounted, m.Source)
	}
	return err
}

func (m *mountPoint) mountAfresh() error {
	var made []string
	for folder := filepath.Clean(m.Path); !m.host.FS.Exists(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		made = append(made, folder)
	}
	var err error
	if made != nil {
		_, err = fsutil.MakeDirs(m.host.Call, m.Path, nil)
	}
	if err == nil {
		err = m.mountOnce()
	}
	if errors.Is(err, errNothingMounted) && splitOptions(m.Options).has("nofail") {
		m.host.Warnf("Nothing is mounted on %s, which nofail allows. Does %s exist?", m.Path, m.Source)
		return nil
	}
	if err != nil {
		for _, folder := range made {
			_ = m.host.Remove(folder)
		}
	}
	return err
}

// unmount takes off the topmost mount, and copies of it right below. Anything else that it hides is not the task's.
func (m *mountPoint) unmount() error {
	stack, err := m.stack()
	top := topmost(stack)
	for _, live := range slices.Backward(stack) {
		if live.device != top.device || live.root != top.root {
			break
		}
		if err := m.run("unmounting", machine.Argv{"umount"}); err != nil {
			return err
		}
	}
	return err
}

// remount names bind, which mount does not take from fstab here. Without it, ro would hit the source's whole file system.
func (m *mountPoint) remount(isBind bool, options mountOptions) error {
	return m.runMount("remounting", machine.Argv{"remount"}.If(isBind, "bind").With(options...)...)
}

// remountOrRenew falls back on a fresh mount, for the options that a file system takes only then.
func (m *mountPoint) remountOrRenew(live *liveMount, isBind bool, options mountOptions) error {
	err := m.remount(isBind, options)
	if err == nil || isBind || live.isInMemory() {
		return err
	}
	if renewErr := m.renew(live); renewErr != nil {
		return errors.Join(err, renewErr)
	}
	return nil
}

// renew unmounts and mounts. If that fails, it mounts the old source again.
func (m *mountPoint) renew(old *liveMount) error {
	if err := m.run("unmounting", machine.Argv{"umount"}); err != nil {
		return err
	}
	err := m.mountOnce()
	if err == nil {
		return nil
	}
	// The kernel does not show a password or a helper's options, so the old line of fstab is the better account.
	if m.listed != nil && m.edited {
		if undoErr := m.undoEdit(); undoErr != nil {
			return errors.Join(err, undoErr)
		}
		return errors.Join(err, m.runMount("restoring"))
	}
	options := strings.Join(slices.Concat(old.shared, old.flags), ",")
	return errors.Join(err, m.run("restoring", machine.Argv{"mount", "-t", old.kind, "-o", options, old.source}))
}

// replace mounts another source. Meanwhile a bind mount elsewhere keeps the old one alive, to be put back on a failure.
func (m *mountPoint) replace(old *liveMount) (err error) {
	if m.host.Check || m.host.Previewing() || old.isServed() { // a server that is gone would hang the bind mount
		return m.renew(old)
	}
	spare, tidy, err := makeSparePoint(m.host.FS, m.host.FS.IsDir(m.Path))
	if err != nil {
		return err
	}
	defer tidy()
	if err := m.host.Apply("mount", "-o", "bind", m.Path, spare); err != nil {
		return fmt.Errorf("Error replacing the mount on %s: %w", m.Path, err)
	}
	if err := m.run("unmounting", machine.Argv{"umount"}); err != nil {
		return errors.Join(err, m.host.Apply("umount", spare))
	}
	err = m.mountOnce()
	if err != nil {
		if restoreErr := m.run("restoring", machine.Argv{"mount", "-o", "bind", spare}); restoreErr != nil {
			return errors.Join(err, restoreErr, fmt.Errorf("the old files are still mounted on %s", spare))
		}
	}
	if releaseErr := m.host.Apply("umount", spare); releaseErr != nil {
		m.host.Warnf("What was mounted on %s is still mounted on %s: %v", m.Path, spare, releaseErr)
	}
	return err
}

// makeSparePoint makes a private mount point, for a folder or a file. tidy leaves one that is still in use.
func makeSparePoint(fsys host.FS, isDir bool) (spare string, tidy func(), err error) {
	// Cleaners of /tmp cross mount points.
	folder, err := fsys.MkdirTemp("/run", "hoist-mount")
	if err != nil {
		return "", nil, err
	}
	spare = filepath.Join(folder, "old")
	tidy = func() {
		_ = fsys.Remove(spare)
		_ = fsys.Remove(folder)
	}
	if isDir {
		return spare, tidy, fsys.Mkdir(spare, 0o700)
	}
	return spare, tidy, fsys.WriteFile(spare, nil, 0o600)
}
