package tree

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestContentArrivesOrFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		contents := rapid.SliceOfN(rapid.String(), 1, 8).Draw(t, "contents")
		var indexes []int
		for i := range contents {
			if i == 0 || rapid.Bool().Draw(t, "wanted") {
				indexes = append(indexes, i)
			}
		}
		manifest := slices.Repeat([]Entry{{Mode: syscall.S_IFREG}}, len(contents))
		stream, err := Serve(manifest, func(i int) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(contents[i])), nil })(Selection(indexes))
		require.NoError(t, err)
		data, err := io.ReadAll(stream)
		require.NoError(t, err)
		length := rapid.IntRange(0, len(data)).Draw(t, "length")
		cut := func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data[:length])), nil }
		err = Receive(cut, indexes, func(i int, content io.Reader) error {
			got, err := io.ReadAll(content)
			assert.True(t, err != nil || string(got) == contents[i])
			return err
		})
		assert.Equal(t, length < len(data), err != nil)
	})
}

func TestOnlyOfferedFilesCanBeSelected(t *testing.T) {
	manifest := []Entry{{Mode: syscall.S_IFDIR}, {Mode: syscall.S_IFREG}}
	for _, name := range []string{Selection([]int{0}), Selection([]int{1, 2}), "/some/path", "////////////AQ"} {
		_, err := ParseSelection(name, manifest)
		assert.ErrorIs(t, err, errNotOffered, name)
	}
}

func TestMemoDoesNotTrustAFileThatJustChanged(t *testing.T) {
	path := t.TempDir() + "/f"
	var memo Memo[[]byte]
	for _, content := range []string{"one", "two"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		info, err := os.Stat(path)
		require.NoError(t, err)
		got, err := memo.Of(path, info, func() ([]byte, error) { return os.ReadFile(path) })
		require.NoError(t, err)
		assert.Equal(t, content, string(got))
	}
}
