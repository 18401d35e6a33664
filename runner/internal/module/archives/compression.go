package archives

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/tree"
)

const gzipMagic = "\x1f\x8b"

// compressionOf names a format by its first bytes.
func compressionOf(data io.ReaderAt) string {
	switch {
	case startsWith(data, gzipMagic):
		return "gz"
	case startsWith(data, "BZh"):
		return "bz2"
	case startsWith(data, "\xfd7zXZ\x00"):
		return "xz"
	case startsWith(data, "\x28\xb5\x2f\xfd"), startsWith(data, "\x50\x2a\x4d\x18"): // pzstd starts with a frame to skip
		return "zst"
	}
	return "tar"
}

func startsWith(data io.ReaderAt, magic string) bool {
	start := make([]byte, len(magic))
	n, _ := data.ReadAt(start, 0)
	return string(start[:n]) == magic
}

// decompress returns the content of data, from its start.
func decompress(c *host.Call, data *io.SectionReader) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(io.NewSectionReader(data, 0, data.Size()), 64<<10)
	switch compressionOf(data) {
	case "gz":
		content, err := gzip.NewReader(in)
		return io.NopCloser(gzipStreams{content, in}), err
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

// gzipStreams reads one stream after another, and passes over what follows them, such as padding or a signature.
type gzipStreams struct {
	stream *gzip.Reader
	in     *bufio.Reader
}

func (g gzipStreams) Read(buffer []byte) (int, error) {
	g.stream.Multistream(false)
	n, err := g.stream.Read(buffer)
	if errors.Is(err, io.EOF) {
		if next, _ := g.in.Peek(len(gzipMagic)); string(next) == gzipMagic {
			err = g.stream.Reset(g.in)
		}
	}
	return n, err
}

// compress writes what produce does to out, in the named format.
func compress(c *host.Call, format string, out io.Writer, produce func(io.Writer) error) (err error) {
	var packer io.WriteCloser
	switch format {
	case "gz":
		packer = gzip.NewWriter(out)
	case "xz":
		packer, err = xz.NewWriter(out)
		if err != nil {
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

// filterThrough runs a program without the task's environment, where XZ_OPT or BZIP2 could change what it does.
func filterThrough(c *host.Call, in io.Reader, out io.Writer, program, option string) error {
	path, err := c.LookPath(program)
	if err != nil {
		return err
	}
	ended, err := host.NewCall(c.Ctx, c.Host).Exec(host.Command{Argv: []string{path, option}, Stdin: in, Stdout: out}.Asking())
	switch {
	case err != nil:
	case ended.RC > 0:
		err = fmt.Errorf("exit status %d", ended.RC)
	case ended.RC < 0:
		err = fmt.Errorf("signal: %s", syscall.Signal(-ended.RC))
	default:
		return nil
	}
	return fmt.Errorf("`%s %s` failed: %w: %s", program, option, err, strings.TrimSpace(ended.Stderr))
}
