package archives

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// state is how a member stands to what dest has under its name.
type state int

const (
	same state = iota
	// kept is left as it is, whatever it holds.
	kept
	// stale is missing, or is replaced.
	stale
	// wrongMode is a folder that needs only its attributes.
	wrongMode
	// linked is a link to a folder, where a tar file has a folder. It is no difference, but gives way if anything is unpacked.
	linked
)

func (s state) differs() bool { return s == stale || s == wrongMode }

func staleUnless(matches bool) state {
	if matches {
		return same
	}
	return stale
}

func (x *extraction) compare(m *member, content body) (state, error) {
	target := x.pathOf(m.name)
	old, err := x.call.FS.Lstat(target)
	switch {
	case errors.Is(err, unix.ENOTDIR) && x.keepNewer && !x.isZip && x.isBelowKept(m):
		return kept, nil // a newer file has the place of its folder
	case old == nil:
		return stale, nil
	case x.keepOld || x.keepNewer && x.isNewer(old, m):
		return kept, nil
	case m.isDir():
		return x.compareFolder(m, old), nil
	case m.Typeflag == tar.TypeLink:
		twin, _ := x.call.FS.Lstat(x.pathOf(m.twinName))
		return staleUnless(host.SameFile(old, twin)), nil
	case m.Typeflag == tar.TypeSymlink:
		link, _ := x.call.FS.Readlink(target)
		return staleUnless(link == m.leadsTo), nil
	case !x.sameAttributes(m, old):
		// It is replaced, and not mended, because it may share its inode with another name.
		return stale, nil
	case m.Typeflag == tar.TypeReg:
		matches, err := x.sameContent(target, m.Size, content)
		return staleUnless(matches), err
	}
	return staleUnless(uint64(fsutil.Sys(old).Rdev) == deviceOf(m)), nil //nolint:unconvert // 32 bits on macOS
}

func (x *extraction) isBelowKept(m *member) bool {
	above := x.byName[path.Dir(m.name)]
	return above != nil && above.state == kept && !x.call.FS.IsDir(x.pathOf(above.name))
}

func deviceOf(m *member) uint64 {
	if m.Typeflag == tar.TypeFifo {
		return 0
	}
	return unix.Mkdev(uint32(m.Devmajor), uint32(m.Devminor))
}

// isNewer reports whether keep_newer spares a file. tar spares one of the same age too.
func (x *extraction) isNewer(old fs.FileInfo, m *member) bool {
	if x.isZip {
		return old.Mode().IsRegular() && old.ModTime().After(m.ModTime)
	}
	return !old.IsDir() && !old.ModTime().Before(m.ModTime)
}

func (x *extraction) compareFolder(m *member, old fs.FileInfo) state {
	switch {
	case !old.IsDir() && !x.call.FS.IsDir(x.pathOf(m.name)):
		return stale
	case x.isZip, old.IsDir() && (x.keepDirs || x.keepNewer), !old.IsDir() && x.keepDirLinks:
		return kept
	case !old.IsDir():
		return linked
	case !x.sameMode(m, old):
		return wrongMode
	}
	return same
}

func (x *extraction) sameMode(m *member, old fs.FileInfo) bool {
	// The kernel denies the setgid bit to a user who is not in the file's group.
	differing := x.permOf(m, old) ^ fsutil.Perm(old)
	return x.attrs.Mode != nil || differing == 0 || differing == unix.S_ISGID && x.call.Process.Geteuid() != 0
}

// sameAttributes compares what `tar --diff` does, less what the task's own attributes override.
func (x *extraction) sameAttributes(m *member, old fs.FileInfo) bool {
	uid, gid := x.ownerOf(m)
	if x.isZip && x.call.Process.Geteuid() == 0 {
		uid = 0
	}
	oldUID, oldGID := fsutil.Owner(old)
	switch {
	case old.Mode().Type() != m.FileInfo().Mode().Type(), old.Mode().IsRegular() && old.Size() != m.Size, !x.sameMode(m, old):
		return false
	case uid >= 0 && x.attrs.Owner == "" && uid != oldUID, gid >= 0 && x.attrs.Group == "" && gid != oldGID:
		return false
	}
	return x.touch || old.ModTime().Unix() == m.ModTime.Unix()
}

// sameContent fails only for a fault of the archive: a file that cannot be read is replaced.
func (x *extraction) sameContent(path string, size int64, content body) (bool, error) {
	file, err := x.call.FS.Open(path)
	if err != nil {
		return false, nil //nolint:nilerr // as said above
	}
	defer func() { _ = file.Close() }()
	extents := []extent{{0, size}}
	if content.sparse {
		extents = append(slices.Clone(content.extents), extent{size, 0})
	}
	var end int64
	for _, e := range extents {
		if !onlyZeros(file, end, e.offset) {
			return false, nil
		}
		end = e.offset + e.length
		for at := e.offset; at < end; {
			n := min(int64(len(x.buffers[0])), end-at)
			ours, theirs := x.buffers[0][:n], x.buffers[1][:n]
			if _, err := io.ReadFull(content, ours); err != nil {
				return false, err
			}
			if read, _ := file.ReadAt(theirs, at); !bytes.Equal(ours, theirs[:read]) {
				return false, nil
			}
			at += n
		}
	}
	return true, nil
}

func onlyZeros(file host.File, from, to int64) bool {
	filled := false
	err := eachFilledPage(file, from, to, func(int64, []byte) { filled = true })
	return err == nil && !filled
}
