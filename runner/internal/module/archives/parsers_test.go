package archives

import (
	"archive/tar"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/host"
)

// The two methods agree on any stream with no match of 258 bytes.
func TestDeflate64ReadsShortDeflateStreams(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var packed bytes.Buffer
		out, _ := flate.NewWriter(&packed, rapid.IntRange(flate.HuffmanOnly, flate.BestCompression).Draw(t, "level"))
		var plain []byte
		for i, piece := range rapid.SliceOf(rapid.StringMatching("[ab ]{0,200}")).Draw(t, "pieces") {
			plain = fmt.Append(plain, i, ":", piece, ";")
		}
		_, _ = out.Write(plain)
		require.NoError(t, out.Close())
		got, err := io.ReadAll(readDeflate64(bytes.NewReader(packed.Bytes())))
		require.NoError(t, err)
		require.Equal(t, string(plain), string(got))

		// Damage ends in an error or in other bytes, which the checksum then finds.
		damaged := packed.Bytes()
		damaged[rapid.IntRange(0, len(damaged)-1).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		_, _ = io.Copy(io.Discard, readDeflate64(bytes.NewReader(damaged)))
	})
}

func TestDeflate64HasLongMatches(t *testing.T) {
	// A fixed block: the letter a, then code 285 with 60000 in its extra bits, at distance 1, and the end.
	bits := "1" + "10" + "10010001" + "11000101" + "0000011001010111" + "00000" + "0000000"
	packed := make([]byte, (len(bits)+7)/8)
	for i, bit := range []byte(bits) {
		packed[i/8] |= (bit - '0') << (i % 8)
	}
	got, err := io.ReadAll(readDeflate64(bytes.NewReader(packed)))
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("a", 1+3+60000), string(got))
}

func TestATarFileIsWholeOnlyUpToTheEndOfAMember(t *testing.T) {
	whole := tarOf(t, "f", strings.Repeat("long", 50))
	ends := map[int]bool{2 * blockSize: true, len(whole) - 2*blockSize: true, len(whole) - blockSize: true, len(whole): true}
	for size := 64; size <= len(whole); size += 64 {
		s := &source{call: host.NewCall(t.Context(), host.Real()), data: io.NewSectionReader(strings.NewReader(whole), 0, int64(size))}
		err := s.each(func(int, *tar.Header, body) error { return nil })
		require.Equal(t, ends[size], err == nil, "%d bytes: %v", size, err)
	}
}
