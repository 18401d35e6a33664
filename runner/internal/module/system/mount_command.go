package system

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

func (m *mountPoint) run(doing string, argv machine.Argv) error {
	if err := m.host.Apply(argv.With(m.Path)...); err != nil {
		return fmt.Errorf("Error %s %s: %w", doing, m.Path, err)
	}
	m.result.Changed = true
	if foresees(m.host) {
		m.foresee(doing)
	}
	return nil
}

// runMount runs mount with the given flags, and with the task's options where fstab does not have them.
func (m *mountPoint) runMount(doing string, flags ...string) error {
	ephemeral := m.State == "ephemeral"
	givesOptions := m.Options != "defaults" && (ephemeral || m.State == "remounted")
	mayHoldSecret := givesOptions && (m.HideOpts || strings.Contains(m.Options, "=")) || ephemeral && strings.Contains(m.Source, "@")
	switch {
	case !mayHoldSecret:
	case !m.hasBusyBoxMount():
		return m.runWithOwnTable(doing, flags)
	case m.HideOpts || slices.ContainsFunc(splitOptions(m.Options), isPassword):
		return fmt.Errorf("Error %s %s: BusyBox's mount would show the password in opts to all users. Use state=mounted, or install util-linux", doing, m.Path)
	}
	options := machine.Argv(flags).If(givesOptions, m.Options)
	argv := machine.Argv{"mount"}.Option("-o", strings.Join(options, ","))
	return m.run(doing, argv.If(ephemeral, "-t", m.Type, m.Source).If(!ephemeral && m.FstabPath != defaultFstab, "-T", m.FstabPath))
}

// hasBusyBoxMount reports whether mount is the one that is mostly built without -T.
func (m *mountPoint) hasBusyBoxMount() bool {
	path, err := m.host.LookPath("mount")
	return err == nil && strings.HasPrefix(filepath.Base(m.host.FS.RealPath(path)), "busybox")
}

func isPassword(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return slices.Contains([]string{"pass", "passwd", "password", "password2", "secret"}, name)
}

// runWithOwnTable hands mount the options in a private fstab, since any user can read a command line.
func (m *mountPoint) runWithOwnTable(doing string, flags []string) error {
	if m.host.Check {
		m.result.Changed = true
		return nil
	}
	entry, err := m.ownEntry()
	if err != nil {
		return err
	}
	// In /tmp, the mount itself might hide the file.
	table, err := m.host.FS.CreateTemp("/run", "hoist-mount")
	if err != nil {
		return err
	}
	defer func() { _ = m.host.FS.Remove(table.Name()) }()
	_, err = fmt.Fprintln(table, entry)
	if err := errors.Join(err, table.Close()); err != nil {
		return err
	}
	return m.run(doing, machine.Argv{"mount", "-T", table.Name()}.Option("-o", strings.Join(flags, ",")))
}

// ownEntry returns what mount would make of the task's options on its command line.
func (m *mountPoint) ownEntry() (fstabEntry, error) {
	if m.State == "ephemeral" {
		return m.entry(), nil
	}
	// A remount adds them to the options in fstab, or else to the kernel's.
	if m.listed != nil {
		entry := *m.listed
		entry.options += "," + m.Options
		return entry, nil
	}
	stack, err := m.stack()
	if err != nil {
		return fstabEntry{}, err
	}
	live := topmost(stack)
	if live == nil {
		return fstabEntry{}, fmt.Errorf("Error remounting %s: it is not mounted", m.Path)
	}
	options := slices.Concat(live.shared, live.flags)
	if live.shared.has("ro") {
		options = append(options, "ro")
	}
	return fstabEntry{live.source, m.Path, live.kind, strings.Join(append(options, m.Options), ","), "0", "0"}, nil
}
