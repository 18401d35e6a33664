package archives

import (
	"bufio"
	"errors"
	"io"

	"hoist/runner/internal/host/tree"
)

// Deflate64 is Deflate (RFC 1951) with a window of 64 KiB, two more distance codes, and a last length code with 16 extra
// bits. Windows packs large files with it, and no library for Go reads it.
const (
	windowSize  = 1 << 16
	endOfBlock  = 256
	longLength  = 285
	maxCodeBits = 15
)

var errDeflate64 = errors.New("its Deflate64 data is corrupt")

// inflater keeps its first error, after which it reads zeros.
type inflater struct {
	in       *bufio.Reader
	out      io.Writer
	err      error
	bits     uint32
	bitCount int
	// window is the latest output. What lies before written has gone to out.
	window  []byte
	written int
}

func readDeflate64(packed io.Reader) io.ReadCloser {
	return tree.Pipe(func(out io.Writer) error {
		f := &inflater{in: bufio.NewReader(packed), out: out}
		for last := false; !last && f.err == nil; {
			last = f.take(1) == 1
			f.block()
		}
		f.flush()
		return f.err
	})
}

func (f *inflater) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *inflater) take(count int) int {
	for ; f.bitCount < count; f.bitCount += 8 {
		next, err := f.in.ReadByte()
		if errors.Is(err, io.EOF) {
			f.fail(io.ErrUnexpectedEOF)
		} else if err != nil {
			f.fail(err)
		}
		f.bits |= uint32(next) << f.bitCount
	}
	taken := f.bits & (1<<count - 1)
	f.bits >>= count
	f.bitCount -= count
	return int(taken)
}

// flush writes what is new, and keeps no more than a match can reach.
func (f *inflater) flush() {
	if f.err == nil && f.written < len(f.window) {
		_, f.err = f.out.Write(f.window[f.written:])
	}
	f.window = append(f.window[:0], f.window[max(len(f.window)-windowSize, 0):]...)
	f.written = len(f.window)
}

func (f *inflater) flushIfFull() {
	if len(f.window) >= 4*windowSize {
		f.flush()
	}
}

func (f *inflater) block() {
	const stored, fixed, dynamic = 0, 1, 2
	switch f.take(2) {
	case stored:
		f.take(f.bitCount % 8)
		size := f.take(16)
		if f.take(16) != size^0xffff {
			f.fail(errDeflate64)
		}
		for range size {
			f.window = append(f.window, byte(f.take(8)))
		}
		f.flushIfFull()
	case fixed:
		f.expand(fixedCodes())
	case dynamic:
		f.expand(f.readCodes())
	default:
		f.fail(errDeflate64)
	}
}

func (f *inflater) expand(literals, distances *prefixCode) {
	for f.err == nil {
		symbol := f.decode(literals)
		switch {
		case symbol < endOfBlock:
			f.window = append(f.window, byte(symbol))
		case symbol == endOfBlock:
			return
		case symbol < longLength:
			length := 3 + f.widen(symbol-endOfBlock-1, 4)
			f.repeat(length, 1+f.widen(f.decode(distances), 2))
		case symbol == longLength:
			length := 3 + f.take(16)
			f.repeat(length, 1+f.widen(f.decode(distances), 2))
		default:
			f.fail(errDeflate64)
		}
		f.flushIfFull()
	}
}

// widen turns a length's or distance's code into its number. After the first two groups, each group of codes has one more extra bit.
func (f *inflater) widen(code, groupSize int) int {
	if code < 2*groupSize {
		return code
	}
	extraBits := code/groupSize - 1
	return (groupSize+code%groupSize)<<extraBits + f.take(extraBits)
}

func (f *inflater) repeat(length, distance int) {
	from := len(f.window) - distance
	if from < 0 {
		f.fail(errDeflate64)
		return
	}
	for end := len(f.window) + length; len(f.window) < end; {
		f.window = append(f.window, f.window[from:min(len(f.window), from+end-len(f.window))]...)
	}
}
