package playbook

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryDocumentedKeywordIsKnown(t *testing.T) {
	listing, err := os.ReadFile("testdata/keywords.txt")
	require.NoError(t, err)
	known := map[string][]string{"Play": playKeywords, "Role": roleKeywords, "Block": blockKeywords, "Task": taskKeywords, "Handler": handlerKeywords}
	lines := strings.Split(strings.TrimSpace(string(listing)), "\n")[1:]
	require.NotEmpty(t, lines)
	for _, line := range lines {
		fields := strings.Fields(line)
		for _, owner := range fields[1:] {
			assert.Contains(t, known[owner], fields[0], "for a %s", owner)
		}
	}
}

func TestCheckName(t *testing.T) {
	for _, name := range []string{"a", "_a1", "Class"} {
		assert.NoError(t, CheckName(name))
	}
	for _, name := range []any{"", "1a", "a-b", "a b", "é", "True", 1} {
		assert.Error(t, CheckName(name), name)
	}
}
