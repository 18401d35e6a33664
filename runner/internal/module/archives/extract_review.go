package archives

import (
	"archive/tar"
	"errors"
	"fmt"
	"slices"
)

// review settles what can be known only from the whole list, and refuses now what would otherwise fail halfway.
func (x *extraction) review() error {
	for _, p := range x.include {
		if !x.matched[p.text] {
			return fmt.Errorf("%s: not found in archive", p.text)
		}
	}
	if len(x.listing) == 0 {
		return errors.New("every member is excluded")
	}
	if !slices.ContainsFunc(x.members, func(m *member) bool { return m.state.differs() }) {
		return nil
	}
	for _, m := range x.members {
		if m.state == linked {
			m.state = stale
		}
	}
	passable := map[string]bool{}
	for _, m := range x.members {
		if err := x.reviewMember(m, passable); err != nil {
			return err
		}
	}
	return nil
}

func (x *extraction) reviewMember(m *member, passable map[string]bool) error {
	if m.name == "." && !m.isDir() {
		return fmt.Errorf("the member %q would replace dest", m.Name)
	}
	if m.Typeflag == tar.TypeLink && m.state != kept {
		old, _ := x.call.FS.Lstat(x.pathOf(m.twinName))
		fromDisk := m.twin == nil || m.twin.state == kept
		if fromDisk && (old == nil || old.IsDir()) || !fromDisk && m.twin.isDir() {
			return fmt.Errorf("%s is a hard link to %s, which is not unpacked", m.name, m.Linkname)
		} else if m.twin != nil && m.twin.state == stale {
			m.state = stale
		}
	}
	inNewFolder := false
	for _, folder := range foldersAbove(m.name) {
		above := x.byName[folder]
		switch {
		case above != nil && above.state != kept && !above.isDir():
			return fmt.Errorf("the member %s, which is no folder, is in the way of %s", folder, m.name)
		case above != nil && above.state == stale:
			inNewFolder = true
		case !inNewFolder && !passable[folder] && m.state != kept:
			if old, _ := x.call.FS.Lstat(x.pathOf(folder)); old != nil && !x.call.FS.IsDir(x.pathOf(folder)) {
				return fmt.Errorf("%s, which is no folder, is in the way of %s", x.pathOf(folder), m.name)
			}
			passable[folder] = true
		}
	}
	if inNewFolder {
		m.state = stale // what was compared lay behind a link
	} else if m.state == stale {
		return x.checkReplaceable(m)
	}
	return nil
}

// checkReplaceable knows that tar puts a folder in place of a file, and a file in place of an empty folder, and that unzip does neither.
func (x *extraction) checkReplaceable(m *member) error {
	target := x.pathOf(m.name)
	old, _ := x.call.FS.Lstat(target)
	if old == nil || old.IsDir() == m.isDir() {
		return nil
	}
	if old.IsDir() {
		if entries, _ := x.call.FS.ReadDir(target); x.isZip || len(entries) > 0 {
			return fmt.Errorf("the folder %s is in the way of a file", target)
		}
	} else if x.isZip {
		return fmt.Errorf("%s, which is no folder, is in the way of one", target)
	}
	return nil
}
