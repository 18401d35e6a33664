package yaml

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAByteOrderMarkTellsTheEncoding(t *testing.T) {
	for data, want := range map[string]string{
		"\xef\xbb\xbfa":                 "a",
		"\xff\xfe":                      "",
		"\xff\xfea\x00\x3d\xd8\x00\xde": "a\U0001f600",
		"\xfe\xff\x00a\xd8\x3d\xde\x00": "a\U0001f600",
	} {
		text, err := DecodeText([]byte(data), "vars.yml")
		assert.NoError(t, err)
		assert.Equal(t, want, text)
	}
}

func TestAnEncodingIsNeverGuessed(t *testing.T) {
	for data, want := range map[string]string{
		"\xff\xfea":        "half a character",
		"\xff\xfe\x00\x00": "UTF-32",
		"a\x00":            "NUL byte",
		"caf\xe9":          "Latin-1",
	} {
		_, err := DecodeText([]byte(data), "vars.yml")
		assert.ErrorContains(t, err, want)
	}
}
