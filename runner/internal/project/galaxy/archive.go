package galaxy

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ulikunitz/xz"
)

// unpack extracts a tar archive, compressed or not, into a new folder. os.Root keeps every write inside that folder.
func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	stream, err := decompress(bufio.NewReader(file))
	if err != nil {
		return fmt.Errorf("the file is not a valid tar archive: %w", err)
	}
	root, err := newRoot(dir, 0o777)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for reader := tar.NewReader(stream); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// The checksum of the compression comes after the archive's end.
			_, err = io.Copy(io.Discard, stream)
			return err
		} else if err != nil {
			return fmt.Errorf("the file is not a valid tar archive: %w", err)
		}
		if err := unpackEntry(root, header, reader); err != nil {
			return fmt.Errorf("the archive's entry %s is refused: %w", header.Name, err)
		}
	}
}

func newRoot(dir string, mode fs.FileMode) (*os.Root, error) {
	if err := os.Mkdir(dir, mode); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

func decompress(in *bufio.Reader) (io.Reader, error) {
	start, _ := in.Peek(6)
	switch {
	case bytes.HasPrefix(start, []byte{0x1f, 0x8b}):
		return gzip.NewReader(in)
	case bytes.HasPrefix(start, []byte("BZh")):
		return bzip2.NewReader(in), nil
	case bytes.HasPrefix(start, []byte("\xfd7zXZ")):
		return xz.NewReader(in)
	}
	return in, nil
}

var errOutside = errors.New("it leads outside the folder")

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	name := filepath.Clean(header.Name)
	if !filepath.IsLocal(name) {
		return errOutside
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o777)
	case tar.TypeReg, tar.TypeGNUSparse:
		return writeInto(root, name, content, safeMode(header.FileInfo().Mode()))
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		return root.Link(header.Linkname, name)
	case tar.TypeXGlobalHeader:
		return nil
	}
	return errors.New("it is not a file, a folder or a link")
}

// safeMode keeps a private file private, and lets only its owner write to any.
func safeMode(archived fs.FileMode) fs.FileMode {
	if archived&0o100 == 0 {
		return archived&0o644 | 0o600
	}
	return archived&0o755 | 0o600
}

// writeInto sets the mode whatever the umask, as ansible-galaxy does.
func writeInto(root *os.Root, name string, content io.Reader, mode fs.FileMode) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

// checkLinks refuses a folder with a link that leads out of it, by which a role could read the controller's files.
func checkLinks(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return err
		}
		target, _ := root.Readlink(name)
		_, err = root.Stat(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			return fmt.Errorf("the link %s is refused: %w", name, errOutside)
		}
		return nil
	})
}

// pack returns a folder as a compressed tar archive.
func pack(dir string) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressor)
	err := errors.Join(writer.AddFS(os.DirFS(dir)), writer.Close(), compressor.Close())
	return out.Bytes(), err
}
