package value_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
)

func TestConvertCopiesOneLevel(t *testing.T) {
	quote := func(v any) any { return value.Repr(v) }
	original := value.NewMap(1, value.NewList(2))
	assert.Equal(t, "{1: '[2]'}", value.Repr(value.Convert(original, quote)))
	assert.Equal(t, "{1: [2]}", value.Repr(original))
	assert.Equal(t, "['1', 'None']", value.Repr(value.Convert(value.Tuple{1, nil}, quote)))
	assert.Equal(t, 3, value.Convert(3, quote))
}

func TestAnOptionFallsBackWhereItSaysNothing(t *testing.T) {
	options := value.NewMap("null", nil, "empty", "", "off", "no", "number", 7)
	for key, want := range map[string]string{"missing": "usual", "null": "usual", "empty": "", "number": "7"} {
		assert.Equal(t, want, options.StrOr(key, "usual"), key)
	}
	for key, want := range map[string]bool{"missing": true, "null": true, "number": true, "off": false} {
		assert.Equal(t, want, options.BoolOr(key, true), key)
	}
}
