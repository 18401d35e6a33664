package tree

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"hoist/runner/internal/host/fsutil"
)

const streamBuffer = 128 << 10

// Selection names the stream that holds the entries with the given indexes, which ascend.
func Selection(indexes []int) string {
	var steps []byte
	previous := -1
	for _, index := range indexes {
		steps = binary.AppendUvarint(steps, uint64(index-previous-1))
		previous = index
	}
	return base64.RawStdEncoding.EncodeToString(steps)
}

// ParseSelection is the reverse of Selection. It refuses anything but the manifest's regular files.
func ParseSelection(name string, manifest []Entry) ([]int, error) {
	steps, err := base64.RawStdEncoding.DecodeString(name)
	var indexes []int
	for next := 0; err == nil && len(steps) > 0; next++ {
		step, size := binary.Uvarint(steps)
		if size <= 0 || step >= uint64(len(manifest)-next) || !manifest[next+int(step)].IsFile() {
			return nil, errNotOffered
		}
		next += int(step)
		indexes, steps = append(indexes, next), steps[size:]
	}
	if err != nil {
		return nil, errNotOffered
	}
	return indexes, nil
}

var errNotOffered = errors.New("the host asked for a file that the task does not offer")

// Send writes the content of the selected files, one after another. Each is a run of sized chunks and then an
// empty one, so that a file which changes size meanwhile cannot spill into the next.
func Send(to io.Writer, indexes []int, open func(index int) (io.ReadCloser, error)) error {
	out := bufio.NewWriterSize(to, streamBuffer)
	for _, index := range indexes {
		content, err := open(index)
		if err != nil {
			return err
		}
		_, err = fsutil.Copy(chunkWriter{out}, content)
		if err := errors.Join(err, content.Close(), out.WriteByte(0)); err != nil {
			return err
		}
	}
	return out.Flush()
}

type chunkWriter struct{ out *bufio.Writer }

func (w chunkWriter) Write(p []byte) (int, error) {
	if _, err := w.out.Write(binary.AppendUvarint(w.out.AvailableBuffer(), uint64(len(p)))); err != nil {
		return 0, err
	}
	return w.out.Write(p)
}

// Pipe returns what produce writes. Closing the reader makes its writes fail.
func Pipe(produce func(io.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { _ = writer.CloseWithError(produce(writer)) }()
	return reader
}

// Serve returns a wire.Peer's Open for the files of a manifest.
func Serve(manifest []Entry, open func(index int) (io.ReadCloser, error)) func(string) (io.ReadCloser, error) {
	return func(name string) (io.ReadCloser, error) {
		indexes, err := ParseSelection(name, manifest)
		if err != nil {
			return nil, err
		}
		return Pipe(func(to io.Writer) error { return Send(to, indexes, open) }), nil
	}
}

// Receive asks for the selected files as one stream, and hands each one's content to store.
// Content that is cut short ends in an error, never in io.EOF.
func Receive(open func(string) (io.ReadCloser, error), indexes []int, store func(index int, content io.Reader) error) error {
	if len(indexes) == 0 {
		return nil
	}
	if open == nil {
		return errors.New("the controller offers no files to this task")
	}
	stream, err := open(Selection(indexes))
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	in := bufio.NewReaderSize(stream, streamBuffer)
	for _, index := range indexes {
		content := &chunkReader{in: in}
		if err := store(index, content); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return err
		}
	}
	return nil
}

type chunkReader struct {
	in    *bufio.Reader
	left  uint64
	ended bool
}

func (r *chunkReader) Read(p []byte) (n int, err error) {
	if r.left == 0 && !r.ended {
		r.left, err = binary.ReadUvarint(r.in)
		r.ended = err == nil && r.left == 0
	}
	if r.ended {
		return 0, io.EOF
	}
	if err == nil {
		n, err = r.in.Read(p[:min(uint64(len(p)), r.left)])
		r.left -= uint64(n)
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		err = fmt.Errorf("the transfer broke off: %w", err)
	}
	return n, err
}
