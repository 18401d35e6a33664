package archives

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/fsutil"
)

// source is an archive, which can be read any number of times.
type source struct {
	call *module.Call
	data *io.SectionReader
	zip  *zip.Reader
	// handler is Ansible's name for the format.
	handler string
}

// visitor is given each member. Those of a zip file are described as tar's would be.
type visitor func(index int, header *tar.Header, content io.Reader) error

func identify(c *module.Call, file *os.File) (*source, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if info.Size() == 0 {
		return nil, errors.New("the file is 0 bytes")
	}
	s := &source{call: c, data: io.NewSectionReader(file, 0, info.Size())}
	s.handler = compressionOf(s.data).handler
	tarErr := s.each(func(int, *tar.Header, io.Reader) error { return fs.SkipAll })
	if errors.Is(tarErr, fs.SkipAll) {
		return s, nil
	}
	if s.zip, _ = zip.NewReader(s.data, info.Size()); s.zip != nil && len(s.zip.File) > 0 {
		s.handler = "ZipArchive"
		return s, nil
	}
	return nil, fmt.Errorf("it is neither a zip nor a tar file: %w", cmp.Or(tarErr, errors.New("it has no members")))
}

func (s *source) isZip() bool { return s.zip != nil }

func (s *source) each(visit visitor) error {
	if s.isZip() {
		return s.eachOfZip(visit)
	}
	stream, err := decompress(s.call, s.data)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	members := tar.NewReader(bufio.NewReaderSize(stream, 64<<10))
	for index := 0; ; index++ {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // the compression's checksum comes last
			return err
		}
		if err = cmp.Or(err, s.call.Ctx.Err()); err == nil && header.Typeflag != tar.TypeXGlobalHeader && header.Typeflag != 'V' {
			err = visit(index, header, members)
		}
		if err != nil {
			return err
		}
	}
}

func (s *source) eachOfZip(visit visitor) error {
	zone := s.call.Zone()
	for index, file := range s.zip.File {
		const encrypted = 1
		if file.Flags&encrypted != 0 {
			return fmt.Errorf("%s is encrypted, which hoist cannot read", file.Name)
		}
		content, err := file.Open()
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		header, err := zipHeader(file, content, zone)
		if err = cmp.Or(err, s.call.Ctx.Err()); err == nil {
			err = visit(index, header, content)
		}
		if err := cmp.Or(err, content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func zipHeader(file *zip.File, content io.Reader, zone *time.Location) (*tar.Header, error) {
	mode, at := file.Mode(), file.Modified
	header := &tar.Header{Name: file.Name, Typeflag: tar.TypeReg, Size: int64(file.UncompressedSize64), Mode: int64(mode.Perm()), ModTime: at}
	if at.Location() == time.UTC { // the member has no time but the local clock's reading
		header.ModTime = time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, zone)
	}
	const unix, macOS = 3, 19
	if system := file.CreatorVersion >> 8; system != unix && system != macOS || mode.Perm() == 0 {
		if header.Mode = int64(cmp.Or(mode.Perm(), 0o666)); mode.IsDir() {
			header.Mode = 0o777
		}
		header.Mode &^= int64(fsutil.Umask())
	}
	if mode.IsDir() {
		header.Typeflag = tar.TypeDir
	} else if mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, 1<<16))
		header.Typeflag, header.Linkname = tar.TypeSymlink, string(target)
		return header, err
	}
	return header, nil
}
