package archives

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/tree"
)

// compression is a format, known by its first bytes.
type compression struct{ magic, name, handler string }

var compressions = [...]compression{
	{"\x1f\x8b", "gz", "TgzArchive"}, {"BZh", "bz2", "TarBzipArchive"}, {"\xfd7zXZ\x00", "xz", "TarXzArchive"},
	{"\x28\xb5\x2f\xfd", "zst", "TarZstdArchive"},
}

func compressionOf(data io.ReaderAt) compression {
	var start [6]byte
	_, _ = data.ReadAt(start[:], 0)
	for _, known := range compressions {
		if strings.HasPrefix(string(start[:]), known.magic) {
			return known
		}
	}
	return compression{name: "tar", handler: "TarArchive"}
}

// decompress returns the content of data, from its start.
func decompress(c *module.Call, data *io.SectionReader) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(io.NewSectionReader(data, 0, data.Size()), 64<<10)
	switch compressionOf(data).name {
	case "gz":
		content, err := gzip.NewReader(in)
		return io.NopCloser(padded{content}), err
	case "bz2":
		return io.NopCloser(bzip2.NewReader(in)), nil
	case "zst":
		content, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return content.IOReadCloser(), nil
	case "xz":
		// The host's own is several times faster, and knows the filters for machine code.
		if _, err := c.LookPath("xz"); err == nil {
			return tree.Pipe(func(out io.Writer) error { return filterThrough(c, in, out, "xz", "-dc") }), nil
		}
		content, err := xz.NewReader(in)
		return io.NopCloser(content), err
	}
	return io.NopCloser(in), nil
}

// padded ends without an error where something follows the compressed data, as tar's own padding may.
type padded struct{ io.Reader }

func (p padded) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	if errors.Is(err, gzip.ErrHeader) {
		err = io.EOF
	}
	return n, err
}

// compress writes what produce does to out, in the named format.
func compress(c *module.Call, format string, out io.Writer, produce func(io.Writer) error) (err error) {
	var packer io.WriteCloser
	switch format {
	case "gz":
		packer = gzip.NewWriter(out)
	case "xz":
		if packer, err = xz.NewWriter(out); err != nil {
			return err
		}
	case "bz2":
		plain := tree.Pipe(produce)
		return errors.Join(filterThrough(c, plain, out, "bzip2", "-c"), plain.Close())
	default:
		return produce(out)
	}
	return errors.Join(produce(packer), packer.Close())
}

// filterThrough streams through a program, which Call.Exec cannot: it keeps the output in memory.
func filterThrough(c *module.Call, in io.Reader, out io.Writer, program, option string) error {
	path, err := c.LookPath(program)
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(c.Ctx, path, option)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("`%s %s` failed: %w: %s", program, option, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return nil
}
