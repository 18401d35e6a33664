package jmespath

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/value"
)

func sample(t *testing.T) any {
	t.Helper()
	data, err := value.ParseJSON(`{"z": [{"port": 80, "on": true}, {"port": 22}], "a": {"y": 1.5, "x": null}}`)
	require.NoError(t, err)
	return data
}

func TestKeysKeepTheirOrderAndIntegersTheirType(t *testing.T) {
	for query, want := range map[string]string{
		"keys(@)":                    "['z', 'a']",
		"z[?port > `30`].port":       "[80]",
		"sum(z[].port)":              "102",
		"sort_by(z, &port)[0]":       "{'port': 22}",
		"{second: a.y, first: a.no}": "{'second': 1.5, 'first': None}",
	} {
		result, err := Search(query, sample(t))
		require.NoError(t, err, query)
		assert.Equal(t, want, value.Repr(result), query)
	}
}

func TestNoQueryPanics(t *testing.T) {
	data := sample(t)
	pieces := []string{
		"z", "a", "port", ".", "[", "]", "[?", "[]", "*", "@", "&", "|", "||", "!", "(", ")", "{", "}", ":", ",", "-1", "0",
		"`", "`1`", "'", `"`, `\`, "==", "<", "sort_by(", "max(", "join(",
	}
	rapid.Check(t, func(t *rapid.T) {
		query := ""
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces") {
			query += piece
		}
		assert.NotPanics(t, func() { _, _ = Search(query, data) }, query)
	})
}
