package codec

import (
	"encoding/hex"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAgreesWithPython(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("needs python3")
	}
	const sample = "a~\n ÐŽğŝ ג ع ก 中文 한 😀"
	arguments := []string{"testdata/judge.py", sample}
	for _, row := range encodings() {
		arguments = append(arguments, strings.Fields(row.names)[0])
	}
	output, err := exec.CommandContext(t.Context(), python, arguments...).Output()
	require.NoError(t, err)
	var verdicts map[string]struct {
		Aliases []string
		Fitting string
		Encoded map[OnError]string
	}
	require.NoError(t, json.Unmarshal(output, &verdicts))
	require.Len(t, verdicts, len(encodings()))
	for name, python := range verdicts {
		data, _ := hex.DecodeString(python.Encoded[Ignore])
		for _, alias := range append(python.Aliases, name) {
			text, err := Decode(string(data), strings.ToUpper(strings.ReplaceAll(alias, "_", "-")), Strict)
			assert.NoError(t, err)
			assert.Equal(t, python.Fitting, text, alias)
		}
		for onError, want := range python.Encoded {
			got, err := Encode(sample, name, onError)
			assert.NoError(t, err)
			assert.Equal(t, want, hex.EncodeToString([]byte(got)), "%s, %s", name, onError)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	_, err := Encode("né ✓", "latin-1", Strict)
	require.EqualError(t, err, `'latin-1' codec can't encode character '\u2713'`)
	_, err = Decode("a\nb\x81", "cp1252", KeepBytes)
	require.EqualError(t, err, "'cp1252' codec can't decode the bytes in line 2")
	_, err = Decode("", "klingon", Strict)
	require.EqualError(t, err, "unknown encoding: klingon")
}

func TestBrokenData(t *testing.T) {
	for onError, want := range map[OnError]string{Ignore: "ab", Replace: "a\uFFFDb", KeepBytes: "a\xffb"} {
		text, err := Decode("a\xffb", "utf8", onError)
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
	text, err := Decode("\xfd\xff", "utf-16", Strict)
	require.NoError(t, err, "the replacement character itself is not broken")
	assert.Equal(t, "\uFFFD", text)
}
