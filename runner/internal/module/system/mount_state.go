package system

import (
	"fmt"
	"slices"
	"strings"
)

// ensureMounted brings what is really mounted into line with the task, whatever fstab said before.
func (m *mountPoint) ensureMounted() error {
	if entry, isForeseen := m.foreseen(); isForeseen {
		return m.mountAgain(entry)
	}
	table, err := readMountTable(m.host)
	if err != nil {
		return err
	}
	live := topmost(table.at(m.host.FS, m.Path))
	if live == nil {
		return m.mountAfresh()
	}
	if m.hasOtherSource(table, live) {
		if m.State == "ephemeral" {
			return fmt.Errorf("%s is already mounted with a different source, %s: unmount it first", m.Path, live.source)
		}
		if live.path == "/" { // umount would make it read-only
			return fmt.Errorf("/ is mounted from %s, and cannot be replaced. Use state=present to edit fstab alone", live.source)
		}
		return m.replace(live)
	}
	isBind, lacking := splitOptions(m.Options).isBind(), m.drift(table, live)
	options := slices.Concat(m.remountFlags(live), lacking)
	switch {
	case live.kind == "autofs":
		return nil
	case m.edited:
		err = m.remountOrRenew(live, isBind, options)
	case m.State == "ephemeral" || len(lacking) > 0:
		err = m.remount(isBind, options)
	default:
		return m.setRootAttributes(live)
	}
	if err == nil {
		err = m.checkOptions()
	}
	if err != nil {
		return err
	}
	return m.setRootAttributes(live)
}

// hasOtherSource goes by fstab where the kernel does not tell.
func (m *mountPoint) hasOtherSource(table mountTable, live *liveMount) bool {
	if verdict := m.compareSource(table, live); verdict != unsure {
		return verdict == unlike
	}
	if m.listed != nil {
		return !sameSpec(m.listed.source, m.Source)
	}
	// With no entry, a device that is not there must fail rather than get into fstab.
	tag, _ := cutTag(m.Source)
	return m.State == "ephemeral" && live.source != m.Source || tag != "" || strings.HasPrefix(m.Source, "/") && !live.isServed()
}

// checkOptions sees that a remount did what it was told.
func (m *mountPoint) checkOptions() error {
	if m.host.Previewing() {
		return nil
	}
	table, err := readMountTable(m.host)
	live := topmost(table.at(m.host.FS, m.Path))
	if err != nil || live == nil || m.host.Check {
		return err
	}
	if lacking := m.drift(table, live); len(lacking) > 0 {
		return fmt.Errorf("Error remounting %s: it still lacks %s. Unmount it first", m.Path, strings.Join(lacking, ","))
	}
	return nil
}

func (m *mountPoint) ensureRemounted() error {
	text, err := m.host.Read(m.FstabPath)
	if err != nil {
		return err
	}
	stack, err := m.stack()
	if err != nil {
		return err
	}
	if len(stack) == 0 && foresees(m.host) {
		return m.host.Unforeseeable("remounts " + m.Path + ", where nothing is mounted")
	}
	m.listed = findInFstab(text, m.entry())
	isBind := m.listed != nil && splitOptions(m.listed.options).isBind()
	// A fresh mount needs an entry, and would lose options that the entry does not have.
	if m.listed == nil || len(stack) == 0 || m.Options != "defaults" {
		return m.remount(isBind, nil)
	}
	return m.remountOrRenew(topmost(stack), isBind, nil)
}
