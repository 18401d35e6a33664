package value

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSONReaderAcceptsWhatTheStandardLibraryDoes(t *testing.T) {
	pieces := strings.Fields(`[ ] [ ] { } "a": , , : " \ \n \u00e9 \u12 \/ "b" 0 1 - . e E+ null true NaN`)
	pieces = append(pieces, " ", "\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		_, err := ParseJSON(text.String())
		require.Equal(t, json.Valid([]byte(text.String())), err == nil, "%q", text.String())
	}
}

func TestJSONReaderKeepsBytesAndNamesThePlaceOfAFault(t *testing.T) {
	v, err := ParsePythonJSON("[\"\xff\\udcfe\\ud83d\\ude00\\t\n\", -Infinity]", false)
	require.NoError(t, err)
	assert.Equal(t, "\xff\xfe😀\t\n", v.(*List).Items[0])
	assert.Equal(t, "-inf", Str(v.(*List).Items[1]))
	_, err = ParseJSON("{\n  \"a\": 1,\n}")
	assert.EqualError(t, err, "JSON needs a key in double quotes at line 3, column 1")
}
