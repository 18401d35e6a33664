package version

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachSchemeOrdersItsVersions(t *testing.T) {
	for _, c := range []struct {
		scheme    Scheme
		ascending []string
	}{
		{Loose, []string{"1", "1.0", "1.2", "1.2a", "1.10", "2"}},
		{Strict, []string{"1.0a1", "1.0b1", "1.0", "1.0.1", "1.10"}},
		{Semantic, []string{"1.0.0-2", "1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0", "1.0.1+build"}},
		{PEP440, []string{"1.0.dev1", "1.0a1", "1.0rc1", "1.0", "1.0+local", "1.0.post1", "1.1", "1!0.1"}},
	} {
		for i, higher := range c.ascending {
			for _, lower := range c.ascending[:i] {
				order, err := c.scheme.Compare(lower, higher)
				require.NoError(t, err)
				assert.Negative(t, order, "%s < %s", lower, higher)
			}
		}
	}
}

func TestMalformedVersionsAreRefused(t *testing.T) {
	for text, scheme := range map[string]Scheme{"1": Strict, "1.0": Semantic, "one": PEP440} {
		_, err := scheme(text)
		assert.Error(t, err, text)
	}
}
