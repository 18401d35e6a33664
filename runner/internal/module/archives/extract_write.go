package archives

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host/fsutil"
)

// write gives the folders their attributes even if a member fails, as on a full disk: they were made private.
func (x *extraction) write() error {
	sorted := slices.SortedFunc(slices.Values(x.members), func(a, b *member) int { return strings.Compare(a.name, b.name) })
	return cmp.Or(x.makeMembers(sorted), x.setFolderAndLinkAttrs(sorted))
}

// makeMembers makes every folder first and the links last, so that nothing is written through a link of the archive's own.
func (x *extraction) makeMembers(sorted []*member) error {
	if err := x.makeFolders(sorted); err != nil {
		return err
	}
	if err := x.writeFiles(); err != nil {
		return err
	}
	for _, m := range x.members {
		if m.state == stale && m.Typeflag != tar.TypeReg && !m.isDir() {
			if err := x.makeSpecial(m); err != nil {
				return err
			}
		}
		if m.state != kept && m.Typeflag == tar.TypeSymlink {
			m.awaitsAttrs = true
		}
	}
	return nil
}

// setFolderAndLinkAttrs comes after the content, which changes the folders' times and may need a mode that they are to lose.
func (x *extraction) setFolderAndLinkAttrs(sorted []*member) (err error) {
	for _, m := range slices.Backward(sorted) {
		if m.awaitsAttrs {
			err = cmp.Or(err, x.setAttrs(m, x.pathOf(m.name)))
		}
	}
	return err
}

func (x *extraction) makeFolders(sorted []*member) error {
	made := map[string]bool{}
	for _, m := range sorted {
		if parent := path.Dir(m.name); m.state == stale && !made[parent] {
			if err := x.call.FS.MkdirAll(x.pathOf(parent), 0o777); err != nil {
				return err
			}
			made[parent] = true
		}
		if m.isDir() && m.state != kept {
			if err := x.makeFolder(m); err != nil {
				return err
			}
			m.awaitsAttrs = true
		}
	}
	return nil
}

// makeFolder leaves a folder in which members can be made. It gets its own mode at the end.
func (x *extraction) makeFolder(m *member) error {
	target := x.pathOf(m.name)
	old, _ := x.call.FS.Lstat(target)
	if old != nil && old.IsDir() {
		if perm := fsutil.Perm(old); perm&0o300 != 0o300 && x.call.Process.Geteuid() != 0 {
			_ = x.call.FS.Chmod(target, perm|0o300) // if it is another user's, writing in it says so
		}
		return nil
	}
	if old != nil {
		if err := x.call.FS.Remove(target); err != nil {
			return err
		}
	}
	if x.isZip {
		return x.call.FS.Mkdir(target, fs.FileMode(m.Mode|0o700)) // if this run is cut short, no later one sets the mode
	}
	return x.call.FS.Mkdir(target, 0o700)
}

func (x *extraction) writeFiles() error {
	files := map[int]*member{}
	for _, m := range x.members {
		if m.state == stale && m.Typeflag == tar.TypeReg {
			files[m.index] = m
		}
	}
	if len(files) == 0 {
		return nil
	}
	return x.source.each(func(index int, header *tar.Header, content body) error {
		m := files[index]
		if m == nil {
			return nil
		} else if header.Name != m.Name || header.Size != m.Size {
			return fmt.Errorf("the archive changed while it was read, at %s", m.Name)
		}
		return x.writeFile(m, content)
	})
}

func (x *extraction) writeFile(m *member, content body) error {
	target := x.pathOf(m.name)
	_ = x.call.FS.Rmdir(target) // an empty folder gives way
	if !content.sparse {
		return fsutil.Replace(x.call.FS, target, content, func(temp string) error { return x.setAttrs(m, temp) })
	}
	return fsutil.Replace(x.call.FS, target, strings.NewReader(""), func(temp string) error {
		if err := fillSparse(x.call.FS, temp, content, m.Size); err != nil {
			return err
		}
		return x.setAttrs(m, temp)
	})
}

func (x *extraction) makeSpecial(m *member) error {
	target := x.pathOf(m.name)
	switch m.Typeflag {
	case tar.TypeLink:
		return fsutil.HardLink(x.call.FS, x.pathOf(m.twinName), target)
	case tar.TypeSymlink:
		return fsutil.Symlink(x.call.FS, m.leadsTo, target)
	}
	kind := map[byte]uint32{tar.TypeChar: syscall.S_IFCHR, tar.TypeBlock: syscall.S_IFBLK, tar.TypeFifo: syscall.S_IFIFO}[m.Typeflag]
	if err := fsutil.MakeNode(x.call.FS, target, kind|0o600, deviceOf(m)); err != nil {
		return err
	}
	return x.setAttrs(m, target)
}
