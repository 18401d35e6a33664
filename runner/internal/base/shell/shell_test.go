package shell

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`a  b`: {"a", "b"}, `'' ""`: {"", ""}, `a'b c'd`: {"ab cd"}, `"a\"b" "a\b"`: {`a"b`, `a\b`}, `a\ b #c`: {"a b", "#c"}, " ": nil,
	} {
		got, err := Split(line)
		require.NoError(t, err, line)
		assert.Equal(t, want, got, line)
	}
	for _, line := range []string{`'a`, `"a`, `a\`} {
		_, err := Split(line)
		assert.Error(t, err, line)
	}
	got, err := SplitUncommented("a '#b' # c\nd")
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "#b", "d"}, got)
}

func TestSplitUndoesJoin(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 1)), []rune("ab '\"\\$#\n\té=")
	for range 2000 {
		words := make([]string, 1+random.IntN(4))
		for i := range words {
			for range random.IntN(6) {
				words[i] += string(alphabet[random.IntN(len(alphabet))])
			}
		}
		got, err := SplitUncommented(Join(words))
		require.NoError(t, err)
		require.Equal(t, words, got)
	}
}
