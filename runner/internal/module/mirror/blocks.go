package mirror

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
)

// Compressed content is a series of S2 blocks, each after its length. S2's own stream would add three more encoders to the agent.
const blockSize = 128 << 10

var errBadBlock = errors.New("the compressed content is damaged")

// compress gives produce a writer whose bytes reach to in blocks.
func compress(to io.Writer, produce func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(&blockWriter{to: to, block: make([]byte, 4+s2.MaxEncodedLen(blockSize))}, blockSize)
	return errors.Join(produce(buffered), buffered.Flush())
}

type blockWriter struct {
	to    io.Writer
	block []byte
}

func (w *blockWriter) Write(p []byte) (int, error) {
	for plain := range slices.Chunk(p, blockSize) {
		size := len(s2.Encode(w.block[4:], plain)) //nolint:staticcheck // its successor would be one more library in the agent
		binary.BigEndian.PutUint32(w.block, uint32(size))
		if _, err := w.to.Write(w.block[:4+size]); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// blockReader undoes compress. Its input may be a host's, so it bounds each block.
type blockReader struct {
	from               io.Reader
	block, plain, rest []byte
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if err := r.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *blockReader) next() error {
	var header [4]byte
	if _, err := io.ReadFull(r.from, header[:]); err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > uint32(s2.MaxEncodedLen(blockSize)) {
		return errBadBlock
	}
	r.block = slices.Grow(r.block[:0], int(size))[:size]
	if _, err := io.ReadFull(r.from, r.block); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	if length, err := s2.DecodedLen(r.block); err != nil || length > blockSize {
		return errBadBlock
	}
	var err error
	r.plain, err = s2.Decode(r.plain[:cap(r.plain)], r.block)
	r.rest = r.plain
	return err
}
