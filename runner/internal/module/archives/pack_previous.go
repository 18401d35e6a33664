package archives

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"io"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

var errOnlyCopy = errors.New("the disk no longer has it")

// holdsOnlyCopy reports whether the archive at dest has data that the files on the disk lack, as it does once an earlier
// run has removed them. One that cannot be read may.
func (k *packer) holdsOnlyCopy(dest string) bool {
	if info, _ := k.call.FS.Stat(dest); info == nil || info.Size() == 0 {
		return false
	}
	file, err := k.call.FS.Open(dest)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	previous, err := identify(k.call, file)
	switch {
	case err != nil:
	case k.bare:
		err = k.checkCompressed(previous)
	default:
		err = previous.each(k.checkMember)
	}
	return err != nil && !errors.Is(err, errNoMembers)
}

func (k *packer) checkCompressed(previous *source) error {
	content, err := decompress(k.call, previous.data)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	return checkFileStartsWith(k.call.FS, k.files[0].path, content)
}

// checkMember passes what has no data of its own: a folder, a device, a pipe or a hard link.
func (k *packer) checkMember(_ int, header *tar.Header, content body) error {
	path := k.root + header.Name
	switch {
	case content.sparse:
		return errOnlyCopy
	case header.Typeflag == tar.TypeReg:
		return checkFileStartsWith(k.call.FS, path, content)
	case header.Typeflag == tar.TypeSymlink:
		if target, _ := k.call.FS.Readlink(path); target != header.Linkname {
			return errOnlyCopy
		}
	}
	return nil
}

// checkFileStartsWith lets the file be longer than content, as a log is that has grown.
func checkFileStartsWith(fsys host.FS, path string, content io.Reader) error {
	if info, _ := fsys.Stat(path); info == nil || !info.Mode().IsRegular() {
		return errOnlyCopy
	}
	packed, current := sha256.New(), sha256.New()
	size, err := fsutil.Copy(packed, content)
	if err != nil {
		return err
	}
	if err := (packedFile{path: path}).copyTo(fsys, current, size); err != nil {
		return err
	}
	if fsutil.Hex(packed) != fsutil.Hex(current) {
		return errOnlyCopy
	}
	return nil
}
