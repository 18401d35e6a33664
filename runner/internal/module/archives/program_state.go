package archives

import (
	"crypto/sha256"
	"fmt"
	"io/fs"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// fileState is what counts of a file when the host's program unpacks, less what the task's own attributes override.
type fileState struct {
	exists   bool
	mode     fs.FileMode
	uid, gid int
	modified int64
	// content is a file's size and digest, a link's target, or a device's number.
	content, xattrs string
}

// describe returns the state of those names that exist.
func (j *programJob) describe(names []string, pathOf func(name string) string) map[string]fileState {
	states := map[string]fileState{}
	for _, name := range names {
		if info, err := j.call.FS.Lstat(pathOf(name)); err == nil && j.call.Ctx.Err() == nil {
			states[name] = j.stateOf(pathOf(name), info)
		}
	}
	return states
}

func (j *programJob) stateOf(path string, info fs.FileInfo) fileState {
	s := fileState{exists: true, mode: info.Mode()}
	if j.params.Mode != nil || j.isZip && info.IsDir() {
		s.mode = s.mode.Type()
	} else if j.params.Owner != "" || j.params.Group != "" {
		s.mode &^= fs.ModeSetuid | fs.ModeSetgid // chown clears them
	}
	switch {
	case info.IsDir():
		return s
	case fsutil.IsLink(info):
		s.content, _ = j.call.FS.Readlink(path)
		return s
	case info.Mode().IsRegular():
		s.content = digestOf(j.call.FS, path, info.Size())
	default:
		s.content = fmt.Sprint(fsutil.Sys(info).Rdev)
	}
	s.modified = info.ModTime().Unix()
	uid, gid := fsutil.Owner(info)
	if j.params.Owner == "" {
		s.uid = uid
	}
	if j.params.Group == "" && j.sameOwner { // otherwise the group is the folder's to give
		s.gid = gid
	}
	xattrs, _ := fsutil.Xattrs(j.call.FS, path)
	// A label depends on the place, chmod alters an ACL, and chown clears capabilities.
	delete(xattrs, "security.selinux")
	if !j.params.IsZero() {
		delete(xattrs, "system.posix_acl_access")
		delete(xattrs, "security.capability")
	}
	s.xattrs = fmt.Sprint(xattrs)
	return s
}

// digestOf is the same whether zeros are written or are holes, and costs nothing for holes.
func digestOf(fsys host.FS, path string, size int64) string {
	file, err := fsys.Open(path)
	if err != nil {
		return fmt.Sprint(size, " unreadable")
	}
	defer func() { _ = file.Close() }()
	digest := sha256.New()
	err = eachFilledPage(file, 0, size, func(offset int64, page []byte) {
		_, _ = fmt.Fprintln(digest, offset)
		digest.Write(page)
	})
	return fmt.Sprint(size, " ", fsutil.Hex(digest), fsutil.Cause(err))
}

// satisfies reports whether a file in dest needs no unpacking, given what the program made of its member.
func (j *programJob) satisfies(current, staged fileState) bool {
	if staged.modified >= j.started.Unix() {
		staged.modified = current.modified
	}
	return current == staged || j.keepNewer && staged.exists && current.modified > staged.modified
}
