package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASizeTakesAUnit(t *testing.T) {
	read := func(text string) (*Config, error) {
		return Read("", func(name string) (string, bool) { return text, name == "HOIST_PREVIEW_MEMORY" })
	}
	for text, want := range map[string]int64{"": 256 << 20, "4096": 4096, "64k": 64 << 10, "2 MiB": 2 << 20, "1.5GB": 3 << 29} {
		c, err := read(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, c.PreviewMemory, text)
	}
	for _, text := range []string{"0", "-1M", "lots", "M", "1MM", "nan", "1e30"} {
		_, err := read(text)
		assert.ErrorContains(t, err, "it must be a size", text)
	}
}
