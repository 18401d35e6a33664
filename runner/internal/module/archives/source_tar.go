package archives

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"hoist/runner/internal/host/fsutil"
)

const (
	blockSize = 512
	// These are GNU's types for a folder of an incremental archive, and for the archive's label.
	typeDumpDir, typeLabel = 'D', 'V'
)

// tarStream counts what is read, and can keep a member's raw headers.
type tarStream struct {
	in        io.Reader
	offset    int64
	recording bool
	headers   []byte
}

func (t *tarStream) Read(buffer []byte) (int, error) {
	n, err := t.in.Read(buffer)
	t.offset += int64(n)
	if t.recording {
		t.headers = append(t.headers, buffer[:n]...)
	}
	return n, err
}

// skipTo reads up to an offset, which must be there.
func (t *tarStream) skipTo(offset int64) error {
	_, err := io.CopyN(io.Discard, t, offset-t.offset)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// next reads a member's headers. Each member gets a reader of its own, because one that went on would have to be
// led through every byte of a sparse file's holes.
func (t *tarStream) next() (*tar.Header, error) {
	t.headers, t.recording = t.headers[:0], true
	header, err := tar.NewReader(t).Next()
	t.recording = false
	if errors.Is(err, io.EOF) && len(strings.Trim(string(t.headers), "\x00")) > 0 {
		return nil, io.ErrUnexpectedEOF // a long name, with no member after it
	}
	return header, err
}

func (s *source) eachOfTar(visit visitor) error {
	plain, err := decompress(s.call, s.data)
	if err != nil {
		return err
	}
	defer func() { _ = plain.Close() }()
	stream := &tarStream{in: bufio.NewReaderSize(plain, 64<<10)}
	for index := 0; ; index++ {
		header, err := stream.next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // the compression's checksum comes last
			return err
		} else if err != nil {
			return err
		}
		content, size := bodyOf(header, stream)
		end := roundUp(stream.offset + size)
		isFile, err := normalize(header)
		if isFile {
			err = visit(index, header, content)
		}
		if err := cmp.Or(err, s.call.Ctx.Err()); err != nil {
			return err
		}
		if err := stream.skipTo(end); err != nil {
			return fmt.Errorf("%s: %w", header.Name, err)
		}
	}
}

func roundUp(offset int64) int64 { return (offset + blockSize - 1) / blockSize * blockSize }

// bodyOf returns the content that follows a header, and how many bytes of the archive it takes.
func bodyOf(header *tar.Header, stream *tarStream) (content body, size int64) {
	switch header.Typeflag {
	case tar.TypeLink, tar.TypeSymlink, tar.TypeChar, tar.TypeBlock, tar.TypeDir, tar.TypeFifo:
	default:
		size = header.Size
		content.extents, content.sparse = sparseMap(header, stream.headers)
		if content.sparse {
			size = 0
		}
		for _, e := range content.extents {
			size += e.length
		}
	}
	content.Reader = fsutil.ReadExactly(stream, size, func(int64) error { return io.ErrUnexpectedEOF })
	return content, size
}

// normalize gives a header one of the seven plain types, and reports whether it stands for a file at all.
func normalize(header *tar.Header) (isFile bool, err error) {
	switch header.Typeflag {
	case tar.TypeDir, tar.TypeLink, tar.TypeSymlink, tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
	case typeDumpDir:
		header.Typeflag = tar.TypeDir
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		header.Typeflag = tar.TypeReg
		if strings.HasSuffix(header.Name, "/") {
			header.Typeflag = tar.TypeDir
		}
	case typeLabel:
		return false, nil
	case tar.TypeXGlobalHeader:
		for _, key := range []string{"path", "linkpath", "size", "uid", "gid", "uname", "gname", "mtime"} {
			if header.PAXRecords[key] != "" {
				return false, fmt.Errorf("hoist does not know the global pax keyword %s", key)
			}
		}
		return false, nil
	default:
		return false, fmt.Errorf("hoist does not know the type %q of %s", header.Typeflag, header.Name)
	}
	return true, nil
}
