package codec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRoundTrip(t *testing.T) {
	for name, want := range map[string]string{
		"UTF-8": "é", "latin_1": "\xe9", "windows-1252": "\xe9", "cp850": "\x82", "utf-16": "\xff\xfe\xe9\x00", "utf-16-be": "\x00\xe9",
	} {
		data, err := Encode("é", name)
		require.NoError(t, err)
		assert.Equal(t, want, string(data), name)
		text, err := Decode(data, name)
		require.NoError(t, err)
		assert.Equal(t, "é", text, name)
	}
	for _, name := range []string{"ascii", "latin-1", "klingon"} {
		_, err := Encode("✓", name)
		require.ErrorContains(t, err, name)
	}
}
