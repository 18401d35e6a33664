package archives

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// packer writes an archive.
type packer struct {
	call   *host.Call
	format string
	// bare says that one file is compressed, with no tar around it.
	bare bool
	// root is what the members' names leave out of their paths.
	root  string
	files []packedFile
	names map[string]bool
}

type packedFile struct {
	path, name string
	info       fs.FileInfo
}

// varies reports whether a preview packs the file under another time or name than the real run will.
func (f packedFile) varies() bool {
	return host.VarianceOf(f.info)&(host.VariesModified|host.VariesName) != 0
}

// save writes the archive, and returns the name under which the earlier one is kept, if it is.
func (k *packer) save(dest string, options fsutil.WriteOptions) (backup string, err error) {
	content := tree.Pipe(func(out io.Writer) error {
		buffered := bufio.NewWriterSize(out, 128<<10)
		return cmp.Or(compress(k.call, k.format, buffered, k.write), buffered.Flush())
	})
	defer func() { _ = content.Close() }()
	dest = k.call.FS.Follow(dest)
	backup, err = fsutil.Write(k.call, dest, content, options)
	if err == nil && !k.bare && !k.call.Check && slices.ContainsFunc(k.files, packedFile.varies) {
		k.call.VariesAt(dest, host.VariesContent|host.VariesSize)
	}
	return backup, err
}

// matches compares before compression. An archive that cannot be read does not match.
func (k *packer) matches(dest string) (bool, error) {
	file, err := k.call.FS.Open(dest)
	if err != nil {
		return false, nil //nolint:nilerr // there is nothing to compare with
	}
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd)
	data := io.NewSectionReader(file, 0, size)
	if k.format == "zip" {
		return k.matchesZip(data)
	}
	old, err := decompress(k.call, data)
	if err != nil {
		return false, nil //nolint:nilerr // a damaged archive is replaced
	}
	oldSum, _ := fsutil.Digest(old, "sha256")
	current := tree.Pipe(k.write)
	sum, err := fsutil.Digest(current, "sha256")
	_, _ = old.Close(), current.Close()
	return sum == oldSum && compressionOf(data) == k.format, err
}

// matchesZip compares names and checksums alone, as Ansible does.
func (k *packer) matchesZip(data *io.SectionReader) (bool, error) {
	old, _ := zip.NewReader(data, data.Size())
	if old == nil {
		return false, nil
	}
	stored, current := map[string]uint32{}, map[string]uint32{}
	for _, file := range old.File {
		stored[strings.TrimSuffix(file.Name, "/")] = file.CRC32
	}
	for _, file := range k.files {
		sum := crc32.NewIEEE()
		if err := file.writeTo(k.call.FS, sum); err != nil {
			return false, err
		}
		current[file.name] = sum.Sum32()
	}
	return maps.Equal(stored, current) && !slices.ContainsFunc(old.File, isDamaged), nil
}

func isDamaged(file *zip.File) bool {
	content, err := file.Open()
	if err != nil {
		return true
	}
	_, err = fsutil.Copy(io.Discard, content)
	return cmp.Or(err, content.Close()) != nil
}

func (k *packer) write(out io.Writer) error {
	switch {
	case k.bare && len(k.files) == 1:
		return k.files[0].writeTo(k.call.FS, out)
	case k.format == "zip":
		return k.writeZip(zip.NewWriter(out))
	}
	return k.writeTar(tar.NewWriter(out))
}

func (k *packer) writeZip(out *zip.Writer) error {
	zone := k.call.Zone()
	for _, file := range k.files {
		header, err := zip.FileInfoHeader(file.info)
		if err != nil {
			return err
		}
		header.Name, header.Method, header.Modified = file.name, zip.Deflate, file.info.ModTime().In(zone)
		if file.info.IsDir() {
			header.Name += "/"
		}
		content, err := out.CreateHeader(header)
		if err != nil {
			return err
		}
		if err := cmp.Or(file.writeTo(k.call.FS, content), k.call.Ctx.Err()); err != nil {
			return err
		}
	}
	return out.Close()
}

func (k *packer) writeTar(out *tar.Writer) error {
	var accounts fsutil.Names
	firstNames := map[[2]uint64]string{}
	for _, file := range k.files {
		link, _ := k.call.FS.Readlink(file.path)
		header, err := tar.FileInfoHeader(file.info, link)
		if err != nil {
			return fmt.Errorf("%s: %w", file.path, err)
		}
		header.Name, header.ModTime = file.name, header.ModTime.Truncate(time.Second)
		header.Uname, header.Gname = accounts.Of(k.call, header.Uid, header.Gid)
		sys := fsutil.Sys(file.info)
		inode := [2]uint64{uint64(sys.Dev), sys.Ino} //nolint:unconvert // 32 bits on macOS
		if file.info.IsDir() {
			header.Name += "/"
		} else if first, seen := firstNames[inode]; seen {
			header.Typeflag, header.Linkname, header.Size = tar.TypeLink, first, 0
		} else if sys.Nlink > 1 && header.Typeflag == tar.TypeReg {
			firstNames[inode] = file.name
		}
		err = out.WriteHeader(header)
		if err == nil && header.Typeflag == tar.TypeReg {
			err = file.copyTo(k.call.FS, out, header.Size)
		}
		if err := cmp.Or(err, k.call.Ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", file.path, err)
		}
	}
	return out.Close()
}

// writeTo writes a file's content, or as zip has it, a link's target.
func (f packedFile) writeTo(fsys host.FS, out io.Writer) error {
	if link, err := fsys.Readlink(f.path); err == nil && fsutil.IsLink(f.info) {
		_, err = io.WriteString(out, link)
		return err
	} else if !f.info.Mode().IsRegular() {
		return nil
	}
	return f.copyTo(fsys, out, 1<<62)
}

// copyTo stops at limit, since a log may grow while it is packed.
func (f packedFile) copyTo(fsys host.FS, out io.Writer, limit int64) error {
	file, err := fsys.Open(f.path)
	if err != nil {
		return err
	}
	_, err = fsutil.Copy(out, io.LimitReader(file, limit))
	return cmp.Or(err, file.Close())
}
