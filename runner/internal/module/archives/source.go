package archives

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"hoist/runner/internal/host"
)

// source is an archive, which can be read any number of times.
type source struct {
	call  *host.Call
	file  host.File
	data  *io.SectionReader
	isZip bool
	zip   *zip.Reader
	// unreadable says why not even the first member can be read.
	unreadable error
}

// body is a member's content. Of a sparse file it yields only the extents, one after another.
type body struct {
	io.Reader
	sparse  bool
	extents []extent
}

// visitor is given each member. Those of a zip file are described as tar's would be.
type visitor func(index int, header *tar.Header, content body) error

// identify tries tar first, since a tar file whose last member is a zip file passes for one.
func identify(c *host.Call, file host.File) (*source, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if info.Size() == 0 {
		return nil, errors.New("the file is 0 bytes")
	}
	s := &source{call: c, file: file, data: io.NewSectionReader(file, 0, info.Size())}
	tarErr := s.each(func(int, *tar.Header, body) error { return fs.SkipAll })
	if errors.Is(tarErr, fs.SkipAll) {
		return s, nil
	}
	s.zip, err = zip.NewReader(s.data, info.Size())
	s.isZip = s.zip != nil || startsWith(s.data, "PK\x03\x04")
	switch {
	case !s.isZip:
		s.unreadable = fmt.Errorf("it is neither a zip nor a tar file that hoist reads: %w", cmp.Or(tarErr, errNoMembers))
	case s.zip == nil:
		s.unreadable = fmt.Errorf("its list of members is damaged or cut off: %w", err)
	case len(s.zip.File) == 0:
		return nil, errNoMembers
	}
	return s, nil
}

var errNoMembers = errors.New("it has no members")

// handler is Ansible's name for the format.
func (s *source) handler() string {
	if s.isZip {
		return "ZipArchive"
	} else if compressionOf(s.data) == "gz" {
		return "TgzArchive"
	}
	return "TarArchive"
}

func (s *source) each(visit visitor) error {
	if s.unreadable != nil {
		return s.unreadable
	} else if s.isZip {
		return s.eachOfZip(visit)
	}
	return s.eachOfTar(visit)
}
