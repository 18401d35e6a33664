package pyset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestOrderIsPythons(t *testing.T) {
	a, b := Of([]any{443, 80, 22, 8080, -1}), Of([]any{22, 2.5, 80, value.Tuple{1, 2}})
	require.NotNil(t, b)
	show := func(s *Set) string { return value.Repr(value.NewList(s.Items()...)) }
	assert.Equal(t, "[2.5, (1, 2), 80, 8080, 22, 443, -1]", show(a.Union(b)))
	assert.Equal(t, "[80, 22]", show(a.Intersection(b)))
	assert.Equal(t, "[8080, 443, -1]", show(a.Difference(b)))
	assert.Equal(t, "[2.5, (1, 2), 8080, 443, -1]", show(a.SymmetricDifference(b)))
}

func TestTextHasNoStableOrder(t *testing.T) {
	assert.Nil(t, Of([]any{1, value.Tuple{"a"}}))
}
