package archives

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"hoist/runner/internal/host"
)

// The systems that a member may come from, the methods that archive/zip has no name for, and the extra fields.
const (
	systemDOS, systemUnix, systemOS2, systemNT = 0, 3, 6, 11
	methodDeflate64, methodBzip2               = 9, 12
	fieldTime, fieldOldUnix, fieldUnicodeName  = 0x5455, 0x5855, 0x7075
)

func (s *source) eachOfZip(visit visitor) error {
	s.zip.RegisterDecompressor(methodBzip2, func(packed io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(packed)) })
	s.zip.RegisterDecompressor(methodDeflate64, readDeflate64)
	zone := s.call.Zone()
	room := uint64(s.data.Size())
	for index, file := range s.zip.File {
		if file.CompressedSize64 > room {
			return errors.New("its members overlap, as those of a zip bomb do")
		}
		room -= file.CompressedSize64
		content, err := openZipMember(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		header, err := zipHeader(file, content, zone)
		if err == nil {
			err = visit(index, header, body{Reader: content})
		}
		if err := cmp.Or(err, content.Close(), s.call.Ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func openZipMember(file *zip.File) (io.ReadCloser, error) {
	const encrypted = 1
	name, system := zipName(file), file.CreatorVersion>>8
	switch {
	case !utf8.ValidString(name) && (system == systemDOS || system == systemOS2 || system == systemNT):
		return nil, errors.New("hoist does not know the code page of this name") // each distribution's unzip has its own idea
	case strings.HasSuffix(name, "/"):
		return io.NopCloser(strings.NewReader("")), nil
	case file.Flags&encrypted != 0:
		return nil, errors.New("hoist does not decrypt")
	}
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("hoist does not know compression method %d", file.Method)
	}
	return content, err
}

func zipHeader(file *zip.File, content io.Reader, zone *time.Location) (*tar.Header, error) {
	header := &tar.Header{Name: zipName(file), Typeflag: tar.TypeReg, Size: int64(file.UncompressedSize64), ModTime: zipTime(file, zone)}
	isDir := strings.HasSuffix(header.Name, "/")
	mode := zipMode(file, isDir)
	header.Mode = int64(mode & 0o777)
	if isDir {
		header.Typeflag = tar.TypeDir
	} else if mode&syscall.S_IFMT == syscall.S_IFLNK && header.Size > 0 {
		target, err := io.ReadAll(io.LimitReader(content, 1<<16))
		header.Typeflag, header.Linkname = tar.TypeSymlink, string(target)
		return header, err
	}
	return header, nil
}

// zipName returns the name that unzip gives a member.
func zipName(file *zip.File) string {
	name := file.Name
	// The field has a version, the checksum of the name that it stands for, and that name in UTF-8.
	field := extraField(file, fieldUnicodeName)
	if len(field) > 5 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(name)) {
		name = string(field[5:])
	}
	if file.CreatorVersion>>8 == systemDOS && !strings.Contains(name, "/") {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	printable := make([]byte, 0, len(name))
	for _, char := range []byte(name) {
		if char >= ' ' && char != 0x7f {
			printable = append(printable, char)
		}
	}
	return string(printable)
}

// zipMode returns a member's st_mode: Unix's own if it has one to trust, else what its DOS attributes and the umask allow.
func zipMode(file *zip.File, isDir bool) uint32 {
	const readOnly, folder = 0x01, 0x10
	fromDOS := uint32(0o666)
	if file.ExternalAttrs&readOnly != 0 {
		fromDOS = 0o444
	}
	if isDir || file.ExternalAttrs&folder != 0 {
		fromDOS |= 0o111
	}
	stored, system := file.ExternalAttrs>>16, file.CreatorVersion>>8
	if system == systemUnix && stored != 0 || system == systemDOS && stored&0o700 == fromDOS&0o700 {
		return stored
	}
	return fromDOS &^ host.Umask()
}

// zipTime returns the time of a Unix field, else the local clock's reading. Like unzip, it passes over NTFS's field.
func zipTime(file *zip.File, zone *time.Location) time.Time {
	const hasModified = 1
	if field := extraField(file, fieldTime); len(field) >= 5 && field[0]&hasModified != 0 {
		return time.Unix(int64(binary.LittleEndian.Uint32(field[1:])), 0)
	} else if field := extraField(file, fieldOldUnix); len(field) >= 8 {
		return time.Unix(int64(binary.LittleEndian.Uint32(field[4:])), 0)
	}
	at := file.ModTime() // Modified prefers NTFS's field
	return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), at.Second(), 0, zone)
}

func extraField(file *zip.File, id uint16) []byte {
	for rest := file.Extra; len(rest) >= 4; {
		end := min(4+int(binary.LittleEndian.Uint16(rest[2:])), len(rest))
		if binary.LittleEndian.Uint16(rest) == id {
			return rest[4:end]
		}
		rest = rest[end:]
	}
	return nil
}
