package mirror

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBlocksCarryAnyContent(t *testing.T) {
	noise := make([]byte, 2*blockSize+7)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	content := append(bytes.Repeat([]byte("text "), blockSize), noise...)
	var packed bytes.Buffer
	require.NoError(t, compress(&packed, func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	}))
	assert.Less(t, packed.Len(), len(content)/2)

	got, err := io.ReadAll(&blockReader{from: bytes.NewReader(packed.Bytes())})
	require.NoError(t, err)
	assert.Equal(t, content, got)

	_, err = io.ReadAll(&blockReader{from: bytes.NewReader(packed.Bytes()[:packed.Len()-1])})
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestAnOversizedBlockIsRefused(t *testing.T) {
	for _, packed := range []string{"\xff\xff\xff\xff", "\x00\x00\x00\x04\xff\xff\xff\x7f"} {
		_, err := io.ReadAll(&blockReader{from: bytes.NewReader([]byte(packed))})
		assert.ErrorIs(t, err, errBadBlock)
	}
}
